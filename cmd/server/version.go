package main

import (
	"cmp"
	"runtime/debug"
)

// version is set by a release build, with -ldflags "-X main.version=...".
var version string

// buildVersion is that, or else what Go recorded of the module: a tag, or a commit and its time.
func buildVersion() string {
	var recorded string
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return cmp.Or(version, recorded, "(devel)")
}
