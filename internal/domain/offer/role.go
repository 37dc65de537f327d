package offer

import (
	"strings"

	"github.com/berth/berth/internal/domain/problem"
)

// AnyRole is the role of what is not reserved.
const AnyRole = "*"

// CheckRole refuses what Mesos does not take as a role, and what problem.CheckText refuses.
func CheckRole(role string) error {
	if role == AnyRole {
		return nil
	}
	if role == "" {
		return problem.New(problem.Invalid, "required", "is required")
	}
	if err := problem.CheckText(role); err != nil {
		return err
	}
	for part := range strings.SplitSeq(role, "/") {
		if part == "" || part == "." || part == ".." || part == AnyRole || part[0] == '-' || strings.Contains(part, " ") {
			return problem.New(problem.Invalid, "invalid_role",
				`%q is not a role: no part between slashes may be empty, ".", ".." or "*", start with "-" or hold a space`, role)
		}
	}
	return nil
}

// Refines reports whether role is a strict descendant of ancestor: a/b refines a, but neither ab nor a does.
func Refines(role, ancestor string) bool {
	rest, ok := strings.CutPrefix(role, ancestor)
	return ok && strings.HasPrefix(rest, "/")
}
