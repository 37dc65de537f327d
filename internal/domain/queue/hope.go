package queue

import (
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/index"
	"github.com/berth/berth/internal/domain/resource"
)

func (s *shape) hope(hope uint64) { s.relink(s.item.Mask&^hopes | hope) }

// Park marks a waiter's shape as one for which no release could make room, so that nothing is kept for it.
func (w *Waiter) Park() {
	if w.shape.item.Mask&hopeful != 0 {
		w.shape.hope(parked)
		w.shape.book.queues.unparked = nil
	}
}

// Examined reports whether Found has been called for the waiter's shape.
func (w *Waiter) Examined() bool { return w.shape.examined }

// Found records whether any node, even empty, could take a waiter's shape. If none could, the shape is
// dormant: no opening matches it until it is roused.
func (w *Waiter) Found(possible bool) {
	if w.shape.examined = true; !possible {
		w.shape.hope(dormant)
	}
}

// Bar makes a waiter's shape dormant because of where other tasks are, so that a nudge rouses it too.
func (w *Waiter) Bar() {
	if w.shape.item.Mask&dormant == 0 {
		w.shape.barred = true
		w.shape.hope(dormant)
	}
}

// Barred reports whether the waiter's shape is dormant by Bar.
func (w *Waiter) Barred() bool { return w.shape.barred }

// Vet records that a waiter's shape has hope. That holds until Doubt is called.
func (w *Waiter) Vet() { w.shape.vetted = w.shape.book.queues.doubts }

// Doubt must follow a change that could take a waiter's hope away.
func (qs *Queues) Doubt() { qs.doubts++ }

// Unpark gives hope back to the parked shapes that an empty node with this supply could hold; with nil, to all.
func (qs *Queues) Unpark(supply resource.Vector) {
	// Many nodes come at once, of few kinds, and a search goes through every queue.
	const kinds = 64
	if slices.ContainsFunc(qs.unparked, func(done resource.Vector) bool { return done == nil || supply != nil && supply.FitsIn(done) }) {
		return
	}
	qs.unparked = append(qs.unparked[:len(qs.unparked)%kinds], supply)
	qs.revive(parked, supply, nil)
}

// Rouse does the same for the dormant shapes that accept takes; with nil, for all.
func (qs *Queues) Rouse(supply resource.Vector, accept func(*Waiter) bool) {
	qs.revive(dormant, supply, accept)
}

func (qs *Queues) revive(mask uint64, supply resource.Vector, accept func(*Waiter) bool) {
	var shapes []*shape
	search := index.Search[*shape]{Least: qs.least(&Opening{Supply: supply}), Mask: mask, Accept: func(s *shape) bool {
		if accept == nil || accept(s.first) {
			shapes = append(shapes, s)
		}
		return false
	}}
	for _, b := range qs.books {
		if len(b.shapes) > 0 {
			b.line.First(&search)
			b.dormant.First(&search)
		}
	}
	for _, s := range shapes {
		s.examined, s.barred = false, false
		s.hope(hopeful)
	}
}

// Stirred lists the leaves in which a shape has gained or lost hope since it was last called.
// Room that they kept may now be free to others.
func (qs *Queues) Stirred() (books []*Book) {
	books, qs.stirred = qs.stirred, nil
	for _, b := range books {
		b.stirred = false
	}
	return books
}

// Nudge marks a waiter, if there is one, for an Opening with Nudged.
func (qs *Queues) Nudge(id string) {
	if w := qs.waiters[id]; w != nil {
		qs.nudge(w.shape)
	}
}

// NudgeWatchers nudges the waiters that a change in a tag's count could help.
func (qs *Queues) NudgeWatchers(watch constraint.Watch) {
	for s := range qs.watching[watch] {
		qs.nudge(s)
	}
}

func (qs *Queues) nudge(s *shape) {
	if s.barred || s.item.Mask&(nudged|dormant) == 0 {
		qs.nudged, s.barred = append(qs.nudged, s), false
		s.relink(hopeful | nudged)
	}
}

// Nudged reports whether any waiter has been nudged since Settle.
func (qs *Queues) Nudged() bool { return len(qs.nudged) > 0 }

// Settle forgets all nudges.
func (qs *Queues) Settle() {
	for _, s := range qs.nudged {
		s.relink(s.item.Mask &^ nudged)
	}
	qs.nudged = qs.nudged[:0]
}
