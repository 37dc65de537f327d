package client

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lister is a method that returns one page of a list, such as ListNodes.
type Lister[P any] = func(context.Context, *P, ...RequestEditorFn) (*http.Response, error)

// Page is one page of any list. Watching after the Revision of the first misses nothing.
type Page[T any] struct {
	Items    []T
	Next     string
	Revision int64
}

// UnmarshalJSONFrom takes the items from the page's one array, which each list names after what it holds.
func (p *Page[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	token, err := in.ReadToken()
	for object := token.Kind() == '{'; object && err == nil; {
		if token, err = in.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		switch name := token.String(); {
		case name == "next":
			err = json.UnmarshalDecode(in, &p.Next)
		case name == "revision":
			err = json.UnmarshalDecode(in, &p.Revision)
		case in.PeekKind() == '[' && p.Items == nil:
			err = json.UnmarshalDecode(in, &p.Items)
		default:
			err = in.SkipValue()
		}
	}
	if err == nil && p.Items == nil {
		return errors.New("it holds no list")
	}
	return err
}

// Pages yields the pages of a list whose items are of type T, fetching each when it is needed. An error comes last.
func Pages[T, P any](ctx context.Context, list Lister[P], params *P, editors ...RequestEditorFn) iter.Seq2[Page[T], error] {
	return func(yield func(Page[T], error) bool) {
		for these := editors; ; {
			page, err := Read[Page[T]](list(ctx, params, these...)) //nolint:bodyclose // Read closes it
			if !yield(page, err) || err != nil || page.Next == "" {
				return
			}
			these = append(slices.Clip(editors), Query("after", page.Next))
		}
	}
}

// Items is Pages, an item at a time.
func Items[T, P any](ctx context.Context, list Lister[P], params *P, editors ...RequestEditorFn) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page, err := range Pages[T](ctx, list, params, editors...) {
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// All collects the Items of a list.
func All[T, P any](ctx context.Context, list Lister[P], params *P, editors ...RequestEditorFn) (all []T, _ error) {
	for item, err := range Items[T](ctx, list, params, editors...) {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
