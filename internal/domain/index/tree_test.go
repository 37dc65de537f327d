package index_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/berth/berth/internal/domain/index"
	"github.com/berth/berth/internal/domain/resource"
)

const slots = 4

// twins is a tree, and the same items in a slice by value, with nil for those that are absent.
type twins struct {
	rng   *rand.Rand
	tree  *index.Tree[int]
	items []*index.Item[int]
}

// vector has any length, and components from least up to 5.
func (w *twins) vector(least int) resource.Vector {
	v := make(resource.Vector, w.rng.IntN(slots+1))
	for slot := range v {
		v[slot] = resource.Amount(least + w.rng.IntN(6-least))
	}
	return v
}

func (w *twins) change() {
	value := w.rng.IntN(len(w.items))
	item := w.items[value]
	switch {
	case item == nil:
		w.items[value] = &index.Item[int]{Value: value, Vector: w.vector(-2), Mask: w.rng.Uint64N(8)}
		w.tree.Insert(w.items[value])
	case w.rng.IntN(8) == 0:
		item.Mask = w.rng.Uint64N(8)
		w.tree.Remask()
	case w.rng.IntN(2) == 0:
		w.tree.Delete(item)
		item.Vector = w.vector(-2)
		w.tree.Insert(item)
	default:
		w.tree.Delete(item)
		w.items[value] = nil
	}
}

func (w *twins) scan(s *index.Search[int]) (matches []int) {
	for value, item := range w.items {
		if item == nil || item.Mask&s.Mask != s.Mask || s.Passed != nil && s.Passed(value) || s.Accept != nil && !s.Accept(value) {
			continue
		}
		if spare := item.Vector.Sub(s.Least)[:len(s.Least)]; !slices.ContainsFunc(spare, func(a resource.Amount) bool { return a < 0 }) {
			matches = append(matches, value)
		}
	}
	return matches
}

func (w *twins) search() *index.Search[int] {
	s := &index.Search[int]{Least: w.vector(0), Mask: w.rng.Uint64N(8) & w.rng.Uint64N(8)}
	if start := w.rng.IntN(len(w.items)); w.rng.IntN(2) == 0 {
		s.Passed = func(value int) bool { return value < start }
	}
	if w.rng.IntN(2) == 0 {
		s.Accept = func(value int) bool { return value%3 != 0 }
	}
	return s
}

func roomiest(v resource.Vector, _ int) index.Cost {
	return index.Cost{-float64(v.At(0)), -float64(v.At(1))}
}

func TestSearchesAgreeWithALinearScan(t *testing.T) {
	for seed := range uint64(20) {
		w := twins{rand.New(rand.NewPCG(seed, 1)), index.New(cmp.Compare[int]), make([]*index.Item[int], 1+seed*10)}
		cost := func(value int) index.Cost { return roomiest(w.items[value].Vector, 0) }
		for step := range 1000 {
			w.change()
			s := w.search()
			matches := w.scan(s)
			if got, found := w.tree.First(s); found != (len(matches) > 0) || found && got != matches[0] {
				t.Fatalf("seed %d, step %d: First = %d, %t; the matches are %v", seed, step, got, found, matches)
			}
			slices.SortStableFunc(matches, func(a, b int) int { return cost(a).Compare(cost(b)) })
			if got, found := w.tree.Cheapest(s, roomiest, cost); found != (len(matches) > 0) || found && got != matches[0] {
				t.Fatalf("seed %d, step %d: Cheapest = %d, %t; by cost the matches are %v", seed, step, got, found, matches)
			}
			for slot := range slots {
				if got, want := w.tree.Most().At(slot), w.most(slot); got != want {
					t.Fatalf("seed %d, step %d: the most in slot %d is %s, want %s", seed, step, slot, got, want)
				}
			}
		}
	}
}

func (w *twins) most(slot int) resource.Amount {
	var amounts []resource.Amount
	for _, item := range w.items {
		if item != nil {
			amounts = append(amounts, item.Vector.At(slot))
		}
	}
	if len(amounts) == 0 {
		return 0
	}
	return slices.Max(amounts)
}

func TestSearchesVisitFewOfManyItemsInsertedInOrder(t *testing.T) {
	const items, limit = 1 << 14, 100
	tree := index.New(cmp.Compare[int])
	for value := range items {
		tree.Insert(&index.Item[int]{Value: value, Vector: resource.Vector{resource.Amount(value / 64)}})
	}
	for least := range items / 64 {
		visits := 0
		got, _ := tree.First(&index.Search[int]{Least: resource.Vector{resource.Amount(least)}, Passed: func(int) bool { visits++; return false }})
		if got != least*64 || visits > limit {
			t.Fatalf("First found %d in %d visits, want %d in at most %d", got, visits, least*64, limit)
		}
	}
	visits := 0
	got, _ := tree.Cheapest(&index.Search[int]{}, roomiest, func(value int) index.Cost {
		visits++
		return roomiest(resource.Vector{resource.Amount(value / 64)}, 0)
	})
	if got != items-64 || visits > limit {
		t.Errorf("Cheapest found %d in %d visits, want %d in at most %d", got, visits, items-64, limit)
	}
}
