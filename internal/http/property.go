package http

import (
	"iter"
	"net/http"
	"strings"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/state"
)

var propertyRoutes = []route{
	{"GET /v1/services/{service}/properties?limit&after&prefix", read, noBody, listProperties},
	{"PUT /v1/services/{service}/properties/{key}", write, state.MaxProperty, putProperty},
	{"GET /v1/services/{service}/properties/{key}", write, noBody, getProperty},
	{"DELETE /v1/services/{service}/properties/{key}", write, noBody, deleteProperty},
}

type propertyView struct {
	Key  string `json:"key"`
	Size int    `json:"size"`
	ETag string `json:"etag"`
}

func viewProperty(p *ledger.Property) propertyView {
	_, key := p.Names()
	return propertyView{key, len(p.Value), `"` + p.Tag + `"`}
}

// condition reads If-Match, where a weak tag matches nothing, and If-None-Match, where it is as good as a strong one.
func (c *call) condition() state.Condition {
	return state.Condition{Match: readTags(c.Header["If-Match"], ""), NoneMatch: readTags(c.Header["If-None-Match"], "W/")}
}

func readTags(lines []string, ignoredPrefix string) (tags state.Tags) {
	for _, line := range lines {
		for tag := range strings.SplitSeq(line, ",") {
			if tag = strings.TrimPrefix(strings.TrimSpace(tag), ignoredPrefix); tag != `"*"` {
				tag = strings.Trim(tag, `"`)
			}
			tags = append(tags, tag)
		}
	}
	return tags
}

func putProperty(c *call) (reply, error) {
	service, key, condition := c.service(), c.param("key"), c.condition()
	var p *ledger.Property
	var created bool
	if err := c.write(func(tx *ledger.Tx) (err error) {
		p, created, err = state.SetProperty(tx, service, key, c.body, condition)
		return err
	}); err != nil {
		return reply{}, err
	}
	view := viewProperty(p)
	c.header.Set("ETag", view.ETag)
	return stored(created, &view), nil
}

func getProperty(c *call) (reply, error) {
	service, key, condition := c.service(), c.param("key"), c.condition()
	var p *ledger.Property
	if err := c.read(func(tx *ledger.Tx) (err error) {
		p, err = state.Property(tx.Ledger, service, key, state.Condition{Match: condition.Match})
		return err
	}); err != nil {
		return reply{}, err
	}
	c.header.Set("ETag", viewProperty(p).ETag)
	if condition.NoneMatch.Match(p) {
		return reply{status: http.StatusNotModified}, nil
	}
	return reply{status: http.StatusOK, media: "application/octet-stream", raw: p.Value}, nil
}

func deleteProperty(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error {
		p, err := state.Property(tx.Ledger, c.service(), c.param("key"), c.condition())
		if err == nil {
			tx.Delete(p)
		}
		return err
	})
}

func listProperties(c *call) (reply, error) {
	items, p, err := list(c,
		ofService(c, func(tx *ledger.Tx, after string) iter.Seq[*ledger.Property] {
			return tx.Properties.Under(c.prefix()+c.query.Get("prefix"), after)
		}),
		func(_ *ledger.Tx, p *ledger.Property) (propertyView, bool) { return viewProperty(p), true })
	return ok(struct {
		Properties []propertyView `json:"properties"`
		page
	}{items, p}), err
}
