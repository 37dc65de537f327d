package resource_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

func wantProblem(t *testing.T, err error) {
	t.Helper()
	if cause, ok := errors.AsType[*problem.Error](err); !ok || cause.Kind != problem.Invalid || cause.Code == "" {
		t.Errorf("%v is not a problem with the input", err)
	}
}

func FuzzQuantity(f *testing.F) {
	for _, text := range []string{"4.1", "500m", " 4 GiB", "4G", "512m", "1e-3", "-0", "9223372036854775.807"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []resource.Type{resource.TypeOf("cpus"), resource.TypeOf("mem"), {Name: "scratch", Unit: "G"}} {
			demand, err := kind.Demand(resource.Quantity(text))
			if err != nil {
				wantProblem(t, err)
				continue
			}
			if again, err := kind.Demand(resource.Quantity(demand.String())); demand < 0 || again != demand || err != nil {
				t.Errorf("%s reads as %v, and that as %v, %v", kind.Name, demand, again, err)
			}
			// A capacity that rounds down to nothing is refused.
			if capacity, err := kind.Capacity(resource.Quantity(text)); err != nil && demand != 1 || capacity > demand || capacity < demand-1 {
				t.Errorf("%s is %v as a demand, but %v, %v as a capacity", kind.Name, demand, capacity, err)
			}
			// A sign keeps a number from the reader's fast path.
			if signed, err := kind.Demand(resource.Quantity("+" + text)); err == nil && signed != demand {
				t.Errorf("%s is %v, but %v with a plus sign", kind.Name, demand, signed)
			}
		}
	})
}

func FuzzRanges(f *testing.F) {
	f.Add("80, 31000-32000")
	f.Add("[5-9,1-4, 7]")
	f.Fuzz(func(t *testing.T, text string) {
		ranges, err := resource.ParseRanges(text)
		if err != nil {
			wantProblem(t, err)
			return
		}
		for i, r := range ranges {
			if r.Begin < 0 || r.Begin > r.End || i > 0 && r.Begin <= ranges[i-1].End+1 {
				t.Errorf("%v is not sorted and merged", ranges)
			}
		}
		if again, err := resource.ParseRanges(ranges.String()); err != nil || !slices.Equal(again, ranges) {
			t.Errorf("%v reads back as %v, %v", ranges, again, err)
		}
	})
}
