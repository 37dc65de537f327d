package index

import "github.com/berth/berth/internal/domain/resource"

// Search describes the items wanted.
type Search[T any] struct {
	Least resource.Vector // no component of the item's vector may be smaller
	Mask  uint64          // bits that the item's mask must have
	// Passed reports whether a value comes before the place to start. Nil starts at the beginning.
	Passed func(T) bool
	// Reverse makes First go from the end of the order to its beginning.
	Reverse bool
	// Accept has the last word, and must not change the tree. Nil accepts anything.
	Accept func(T) bool
}

// First returns the earliest value that matches.
func (t *Tree[T]) First(s *Search[T]) (value T, found bool) {
	if item := s.first(t.root); item != nil {
		return item.Value, true
	}
	return value, false
}

func (s *Search[T]) first(at *Item[T]) *Item[T] {
	var before, after *Item[T]
	for ; at != nil && s.admits(at.most, at.masks); at = after {
		if before, after = at.left, at.right; s.Reverse {
			before, after = after, before
		}
		if s.Passed != nil && s.Passed(at.Value) {
			continue
		}
		if item := s.first(before); item != nil {
			return item
		}
		if s.Admits(at) && (s.Accept == nil || s.Accept(at.Value)) {
			return at
		}
	}
	return nil
}

// Admits reports whether an item's vector and mask match.
func (s *Search[T]) Admits(item *Item[T]) bool { return s.admits(item.Vector, item.Mask) }

func (s *Search[T]) admits(vector resource.Vector, mask uint64) bool {
	for slot, least := range s.Least {
		if vector.At(slot) < least {
			return false
		}
	}
	return mask&s.Mask == s.Mask
}

// Cost ranks items: lower is better, and the second number breaks ties in the first.
type Cost [2]float64

// Compare orders two costs.
func (c Cost) Compare(other Cost) int {
	a, b := c[0], other[0]
	if a == b {
		a, b = c[1], other[1]
	}
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return 0
}

// Cheapest returns the matching value of least cost, and the earliest of those. bound gives, for the
// componentwise maximum of some items' vectors and a value that comes before them all (or the zero value),
// a cost that none of them can beat.
func (t *Tree[T]) Cheapest(s *Search[T], bound func(most resource.Vector, after T) Cost, cost func(T) Cost) (value T, found bool) {
	var least Cost
	beats := func(c Cost, at *Item[T]) bool {
		order := c.Compare(least)
		return !found || order < 0 || order == 0 && (at == nil || t.compare(at.Value, value) < 0)
	}
	// after is the item that comes just before the subtree, if there is one.
	var visit func(at, after *Item[T], floor Cost)
	visit = func(at, after *Item[T], floor Cost) {
		if at == nil || !s.admits(at.most, at.masks) || !beats(floor, after) {
			return
		}
		if s.Admits(at) && (s.Passed == nil || !s.Passed(at.Value)) {
			if c := cost(at.Value); beats(c, at) && (s.Accept == nil || s.Accept(at.Value)) {
				value, least, found = at.Value, c, true
			}
		}
		var left, right Cost
		if at.left != nil {
			left = bound(at.left.most, after.value())
		}
		if at.right != nil {
			right = bound(at.right.most, at.Value)
		}
		if right.Compare(left) < 0 {
			visit(at.right, at, right)
			visit(at.left, after, left)
		} else {
			visit(at.left, after, left)
			visit(at.right, at, right)
		}
	}
	if t.root != nil {
		visit(t.root, nil, bound(t.root.most, value))
	}
	return value, found
}

func (item *Item[T]) value() (value T) {
	if item != nil {
		value = item.Value
	}
	return value
}
