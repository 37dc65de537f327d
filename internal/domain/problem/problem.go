// Package problem holds the errors that a caller may be shown. Any other error is internal.
package problem

import (
	"errors"
	"fmt"
	"strings"
)

// Kind says what the caller should do about an error.
type Kind int

// The kinds of error.
const (
	Unreadable   Kind = iota + 1 // the input does not parse
	Unauthorized                 // the token is missing or wrong
	Forbidden                    // the caller may not do this
	NotFound                     // the thing named does not exist
	NotAllowed                   // the route does not take this method
	Conflict                     // the input is valid, but live state forbids it
	Gone                         // the thing named is no longer kept
	Stale                        // a precondition on a version does not hold
	TooLarge                     // the input is past a size limit
	Invalid                      // the input parses, but breaks a rule
	Busy                         // too many calls are waiting; the same call may succeed later
	Unavailable                  // the same call may succeed later
)

// Fault is one broken rule. Field is a path into the input, such as "nodes[2].resources.mem".
type Fault struct {
	Field   string `json:"field"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Error has a stable code and a message that is safe to show.
type Error struct {
	Kind    Kind
	Code    string
	Message string
	Faults  []Fault
}

func (e *Error) Error() string { return e.Message }

// New returns an error that blames no single field.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}

// At returns an error that blames one field.
func At(kind Kind, field, code, format string, args ...any) *Error {
	fault := Fault{Field: field, Code: code, Message: fmt.Sprintf(format, args...)}
	return &Error{Kind: kind, Code: code, Message: fault.String(), Faults: []Fault{fault}}
}

// Missing reports that no noun has this id.
func Missing(noun, id string) *Error {
	return New(NotFound, "not_found", "there is no %s %q", noun, id)
}

// TooMany reports a list that is past its limit.
func TooMany(n, most int) error {
	return New(Invalid, "too_many", "has %d items; the limit is %d", n, most)
}

func (f Fault) String() string {
	if f.Field == "" {
		return f.Message
	}
	return f.Field + ": " + f.Message
}

// maxFaults keeps the answer to a large, wholly wrong input small.
const maxFaults = 100

// Faults collects every broken rule of one input.
type Faults []Fault

// Add records a fault.
func (fs *Faults) Add(field, code, format string, args ...any) {
	if !fs.Full() {
		*fs = append(*fs, Fault{Field: field, Code: code, Message: fmt.Sprintf(format, args...)})
	}
}

// Full reports whether further faults would be left out, so that there is no need to look for them.
func (fs *Faults) Full() bool { return len(*fs) >= maxFaults }

// Include records err's faults beneath field. An error without faults becomes one; nil adds nothing.
func (fs *Faults) Include(field string, err error) {
	if err == nil {
		return
	}
	inner, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		fs.Add(field, "invalid", "%v", err)
	case len(inner.Faults) == 0:
		fs.Add(field, inner.Code, "%s", inner.Message)
	default:
		for _, fault := range inner.Faults {
			fs.Add(Join(field, fault.Field), fault.Code, "%s", fault.Message)
		}
	}
}

// Err returns the faults as one Invalid error, or nil if there are none.
func (fs *Faults) Err() error {
	if len(*fs) == 0 {
		return nil
	}
	message := (*fs)[0].String()
	if more := len(*fs) - 1; more > 0 {
		message += fmt.Sprintf(" (and %d more)", more)
	}
	return &Error{Kind: Invalid, Code: "invalid", Message: message, Faults: *fs}
}

// Under returns err's faults beneath a field as one Invalid error. For nil it returns nil.
func Under(field string, err error) error {
	var faults Faults
	faults.Include(field, err)
	return faults.Err()
}

// Beneath is Under for an error that may not be about the input. Only an Invalid one is moved.
func Beneath(field string, err error) error {
	if cause, ok := errors.AsType[*Error](err); !ok || cause.Kind != Invalid {
		return err
	}
	return Under(field, err)
}

// Join appends a child to a field path.
func Join(parent, child string) string {
	if parent == "" || child == "" || strings.HasPrefix(child, "[") {
		return parent + child
	}
	return parent + "." + child
}

// Item is the path of a list's i-th item.
func Item(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }
