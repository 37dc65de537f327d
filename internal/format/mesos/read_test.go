package mesos_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/body"
	"github.com/berth/berth/internal/format/mesos"
)

func TestResourcesAreReadAndWrittenAsStacks(t *testing.T) {
	const refined = `"reservations":[{"type":"STATIC","role":"a"},{"type":"DYNAMIC","role":"a/b/c"}]`
	cpu := func(more ...string) string { return scalar("cpus", "1", more...) }
	for _, c := range [][2]string{
		{scalar("cpus", "1.5123"), scalar("cpus", "1.512")},
		{scalar("cpus", "1.5015"), scalar("cpus", "1.502")},
		{scalar("cpus", "0.0005"), scalar("cpus", "0.001")},
		{scalar("cpus", `"2.5e1"`), scalar("cpus", "25")},
		{scalar("cpus", "9007199254740.993"), scalar("cpus", "9007199254740.993")},
		{`{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":"4","end":6.0},{"begin":1,"end":3}]}}`, ports(1, 6)},
		{ports(1<<53+1, 1<<53+3), ports(1<<53+1, 1<<53+3)},
		{set(`"b","a"`), set(`"a","b"`)},
		{cpu(`"role":null,"disk":null,"set":null,"allocation_info":null,"novel":1`), cpu()},
		{cpu(`"role":"*"`), cpu()},
		{cpu(`"role":"a"`), cpu(staticA)},
		{cpu(`"role":"a","reservation":{"principal":"p"}`), cpu(dynamicA)},
		{cpu(`"role":"a","reservation":{}`), cpu(`"reservations":[{"type":"DYNAMIC","role":"a"}]`)},
		{cpu(`"role":"a"`, staticA), cpu(staticA)},
		{cpu(`"role":"a","reservation":{"principal":"p"}`, dynamicA), cpu(dynamicA)},
		{cpu(refined, forA, id("provider_id", "x")), cpu(refined, forA, id("provider_id", "x"))},
		{scalar("disk", "9", mountDisk, revocable), scalar("disk", "9", mountDisk, revocable)},
	} {
		r, err := mesos.ReadResource(new(decode[mesos.Resource](t, c[0])))
		if err != nil {
			t.Fatalf("%s: %v", c[0], err)
		}
		wantJSON(t, mesos.WriteResource(r, false), c[1])
	}
}

func TestInvalidResources(t *testing.T) {
	cpu := func(more ...string) string { return scalar("cpus", "1", more...) }
	disk := func(info string) string { return scalar("disk", "1", staticA, `"disk":`+info) }
	stack := func(entries ...string) string { return cpu(`"reservations":` + list(entries...)) }
	const a = `{"type":"STATIC","role":"a"}`
	for _, c := range [][2]string{
		{scalar("cpus", "0.00001"), "scalar too_small"},
		{scalar("cpus", "0.0004"), "scalar too_small"},
		{scalar("cpus", "-1"), "scalar negative"},
		{scalar("cpus", "1e300"), "scalar overflow"},
		{scalar("cpus", `"Infinity"`), "scalar invalid_amount"},
		{scalar("cpus", "null"), "scalar.value required"},
		{scalar("", "1"), "name required"},
		{`{"name":"x"}`, "type required"},
		{`{"name":"x","type":"TEXT","text":{"value":""}}`, "type unknown_value"},
		{`{"name":"x","type":"SET","scalar":{"value":1}}`, "scalar wrong_type; set required"},
		{ports(2, 1), "ranges invalid_range"},
		{ports(-2, 1), "ranges negative"},
		{`{"name":"p","type":"RANGES","ranges":{"range":[{"begin":5,"end":10},{"begin":1,"end":6}]}}`, "ranges overlap"},
		{`{"name":"p","type":"RANGES","ranges":{"range":[{"begin":5}]}}`, "ranges.range[0] required"},
		{set(`"a","a"`), "set duplicate"},
		{cpu(mountDisk), "disk not_a_disk"},
		{cpu(`"shared":{}`), "shared not_a_volume"},
		{disk(`{}`), "disk empty"},
		{disk(`{"source":{"type":"BLOCK","path":{}}}`), "disk.source.path not_allowed"},
		{disk(`{"source":{"type":"RAW","mount":{}}}`), "disk.source.mount not_allowed"},
		{disk(`{"source":{}}`), "disk.source.type required"},
		{disk(`{"persistence":{"id":"v"}}`), "disk.volume required"},
		{disk(`{"volume":{"mode":"RW","container_path":"d"}}`), "disk.persistence required"},
		{disk(`{"persistence":{},"volume":{"host_path":"/"}}`),
			"disk.persistence.id required; disk.volume.mode required; disk.volume.container_path required; disk.volume.host_path not_allowed"},
		{cpu(`"role":"a","reservation":{"type":"DYNAMIC"}`), "reservation invalid_reservation"},
		{cpu(`"role":"a","reservation":{"role":"a"}`), "reservation invalid_reservation"},
		{cpu(`"role":"*","reservation":{}`), "reservation invalid_reservation"},
		{cpu(`"role":"-a"`), "role invalid_role"},
		{cpu(`"allocation_info":{"role":"a/"}`), "allocation_info.role invalid_role"},
		{stack(`{"role":"a"}`), "reservations[0].type required"},
		{stack(`{"type":"STATIC"}`), "reservations[0].role required"},
		{stack(`{"type":"STATIC","role":"*"}`), "reservations[0].role invalid_reservation"},
		{stack(a, `{"type":"STATIC","role":"a/b"}`), "reservations[1].type invalid_reservation"},
		{stack(a, `{"type":"DYNAMIC","role":"ab"}`), "reservations[1].role invalid_reservation"},
		{stack(a, `{"type":"DYNAMIC","role":"a"}`), "reservations[1].role invalid_reservation"},
		{cpu(staticA, `"role":"b"`), "reservations invalid_reservation"},
		{cpu(staticA, `"role":"a","reservation":{}`), "reservations invalid_reservation"},
		{cpu(dynamicA, `"role":"a"`), "reservations invalid_reservation"},
		{cpu(dynamicA, `"role":"a","reservation":{"principal":"q"}`), "reservations invalid_reservation"},
		{cpu(`"role":"a","reservations":[` + a + `,{"type":"DYNAMIC","role":"a/b"}]`), "reservations invalid_reservation"},
	} {
		if _, err := mesos.ReadResource(new(decode[mesos.Resource](t, c[0]))); faultsOf(err) != c[1] {
			t.Errorf("%s:\n got %s\nwant %s", c[0], faultsOf(err), c[1])
		}
	}
}

const v0Offer = `{"id":{"value":"o","novel":1},"framework_id":{"value":"f"},"slave_id":{"value":"s"},"hostname":"h","url":{},
	"executor_ids":[{"value":"e"}],"domain":{"fault_domain":{"region":{"name":"eu"},"zone":{"name":"eu-a"}}},
	"resources":[
		{"name":"cpus","type":"SCALAR","scalar":{"value":0.1},"role":"*","allocation_info":{"role":"a"}},
		{"name":"gpus","type":"SCALAR","scalar":{"value":0.0},"role":"*"},
		{"name":"ports","type":"RANGES","ranges":{}},
		{"name":"cpus","type":"SCALAR","scalar":{"value":2},"role":"a","allocation_info":{"role":"a"}},
		{"name":"cpus","type":"SCALAR","scalar":{"value":0.2},"allocation_info":{"role":"a"}}],
	"attributes":[
		{"name":"","type":"TEXT","text":{"value":""}},
		{"name":"ram","type":"SCALAR","scalar":{"value":-1.99999}},
		{"name":"ram","type":"SCALAR","scalar":{"value":0.0005}},
		{"name":"vm","type":"SCALAR","scalar":{"value":5.577006791947779e+18}},
		{"name":"ports","type":"SET","set":{"item":["b","a"]}},
		{"name":"disk","type":"RANGES","ranges":{"range":[{"begin":-321,"end":-123}]}}]}`

func TestReadOffer(t *testing.T) {
	var wire []mesos.Offer
	if err := body.Decode([]byte(list(v0Offer)), &wire, body.Strict); err != nil {
		t.Fatal(err)
	}
	got, err := mesos.ReadOffers(wire)
	want := []offer.Offer{{
		ID: "o", Framework: "f", Agent: "s", Role: "a", Executors: []string{"e"}, Unstacked: true,
		Location: constraint.Location{Hostname: "h", Zone: "eu-a", Region: "eu", Offered: true, Attributes: []constraint.Attribute{
			{Kind: "TEXT"}, {Name: "ram", Kind: "SCALAR", Value: "-2.000"}, {Name: "ram", Kind: "SCALAR", Value: "0.001"},
			{Name: "vm", Kind: "TEXT", Value: "5577006791947779000.000"},
			{Name: "ports", Kind: "SET", Value: "{b,a}"}, {Name: "disk", Kind: "RANGES", Value: "[-321--123]"},
		}},
		Resources: []offer.Resource{
			{Name: "cpus", Value: resource.ScalarValue(300), Role: "a"},
			{Name: "cpus", Value: resource.ScalarValue(2000), Role: "a", Reservations: []offer.Reservation{{Role: "a"}}},
		},
	}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for _, resources := range []string{holding(scalar("cpus", "1")), holding(scalar("mem", "1", `"role":"*"`), scalar("cpus", "1", `"role":"a"`, staticA))} {
		if readOffers(t, offerOn("o", "s", resources))[0].Unstacked {
			t.Errorf("%s is not answered with stacks", resources)
		}
	}
}

func TestInvalidOffers(t *testing.T) {
	huge := scalar("mem", "9e15")
	for _, c := range [][2]string{
		{`[null]`, "[0].id required; [0].framework_id required; [0].agent_id required; [0].hostname required"},
		{list(offerOn("o", "s"), offerOn("p", "s"), offerOn("o", "t", holding(scalar("cpus", "-1")))), "[2].resources[0].scalar negative; [2].id duplicate"},
		{list(offerOn("o", "s", holding(huge, huge))), "[0].resources[1] overflow"},
		{list(offerOn("o", "s", `"executor_ids":[{}],"allocation_info":{"role":".."}`)), "[0].allocation_info.role invalid_role; [0].executor_ids[0] required"},
		{list(offerOn("o", "s", `"attributes":[{"type":"TEXT"},{"name":"a","type":"TEXT"},{"name":"a","type":"TEXT","text":{}},{"name":"a"}]`)),
			"[0].attributes[0].name required; [0].attributes[1].text required; [0].attributes[2].text.value required; [0].attributes[3].type required"},
		{list(offerOn("o", "s", holding(scalar("cpus", `"1 2"`)))), "[0].resources[0].scalar.value wrong_type"},
		{list(offerOn("o", "s", holding(`{"ranges":{"range":[{"begin":1.5}]}}`))), "[0].resources[0].ranges.range[0].begin wrong_type"},
		{`[7]`, "[0] wrong_type"},
	} {
		var wire []mesos.Offer
		err := body.Decode([]byte(c[0]), &wire)
		if err == nil {
			_, err = mesos.ReadOffers(wire)
		}
		if faultsOf(err) != c[1] {
			t.Errorf("%s:\n got %s\nwant %s", c[0], faultsOf(err), c[1])
		}
	}
	if _, err := mesos.ReadOffers(make([]mesos.Offer, mesos.MaxOffers+1)); faultsOf(err) != "too_many" {
		t.Errorf("past the limit: %v", err)
	}
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func randomResource(rng *rand.Rand) offer.Resource {
	labels := func() []offer.Label {
		return oneOf(rng, nil, []offer.Label{}, []offer.Label{{Key: "z"}, {Key: "a", Value: new("")}, {Key: "a", Value: new("b")}})
	}
	r := offer.Resource{Name: "disk", Role: oneOf(rng, "", "a"), Provider: oneOf(rng, "", "p"), Revocable: rng.IntN(2) == 0}
	for i, role := range []string{"a", "a/b", "a/b/c"}[:rng.IntN(4)] {
		r = r.Push(offer.Reservation{Dynamic: i > 0 || rng.IntN(2) == 0, Role: role, Principal: oneOf(rng, nil, new(""), new("p")), Labels: labels()})
	}
	r.Value = oneOf(rng, resource.ScalarValue(resource.Amount(1+rng.Int64N(1<<62))), resource.ScalarValue(1),
		resource.RangesValue(resource.Ranges{{Begin: 0, End: 5}, {Begin: 9, End: 9 + rng.Int64N(1<<62)}}), resource.Value{Kind: resource.KindSet, Set: resource.Set{"", "x"}})
	if r.Value.Kind == resource.KindScalar {
		r.Source = oneOf(rng, nil, &offer.Source{Type: offer.Raw, ID: "i", Vendor: "v", Profile: "p", Metadata: labels()},
			&offer.Source{Type: oneOf(rng, offer.Path, offer.Mount), Root: oneOf(rng, nil, new(""), new("/m"))})
		r.Volume = oneOf(rng, nil, &offer.Volume{ID: "v", Path: "d", Principal: oneOf(rng, "", "p"), ReadOnly: rng.IntN(2) == 0})
		r.Shared = r.Volume != nil && rng.IntN(2) == 0
	}
	return r
}

func checkRoundTrip(t *testing.T, want offer.Resource, unstacked bool) {
	t.Helper()
	text, err := json.Marshal(mesos.WriteResource(want, unstacked))
	if err != nil {
		t.Fatal(err)
	}
	got, err := mesos.ReadResource(new(decode[mesos.Resource](t, string(text))))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatalf("%s: %v\n%s", text, err, diff)
	}
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		checkRoundTrip(t, randomResource(rng), rng.IntN(2) == 0)
	}
}

func FuzzOffers(f *testing.F) {
	f.Add(typicalOffer)
	f.Add(v0Offer)
	f.Add(offerOn("o", "s", holding(scalar("disk", "5", recorded, volume("v", "d")), scalar("disk", "9", mountDisk), set(`"a"`), set(`"b"`), ports(1, 2), ports(2, 9))))
	f.Fuzz(func(t *testing.T, text string) {
		var wire []mesos.Offer
		var offers []offer.Offer
		err := body.Decode([]byte(list(text)), &wire)
		if err == nil {
			offers, err = mesos.ReadOffers(wire)
		}
		if _, shown := errors.AsType[*problem.Error](err); err != nil && !shown {
			t.Fatalf("an internal error: %v", err)
		}
		for _, o := range offers {
			for _, r := range o.Resources {
				if r.Value.Empty() {
					t.Fatalf("%s is empty", r)
				}
				checkRoundTrip(t, r, o.Unstacked)
			}
		}
	})
}
