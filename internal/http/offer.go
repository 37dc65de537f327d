package http

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/format/mesos"
)

// foreign is part of a body that another system defines, and may add fields to.
type foreign[T any] struct{ value T }

func (f *foreign[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return json.UnmarshalDecode(decoder, &f.value, json.RejectUnknownMembers(false))
}

type offerList = foreign[[]mesos.Offer]

// readOffers returns nil only if the list is absent.
func readOffers(list *offerList) ([]offer.Offer, error) {
	if list == nil {
		return nil, nil
	}
	offers, err := mesos.ReadOffers(list.value)
	if offers == nil {
		offers = []offer.Offer{}
	}
	return offers, problem.Beneath("offers", err)
}
