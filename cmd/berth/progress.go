package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// terminal reports whether a stream has a person at its other end.
func terminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress returns a bar that counts to total, or without end if that is -1. It is drawn only where standard
// error is a terminal. Close erases it, and must come before anything else is printed.
func progress(cmd *cobra.Command, what string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	out := cmd.ErrOrStderr()
	if !terminal(out) {
		out = io.Discard
	}
	if total == 0 {
		total = -1 // the library refuses a bar of no length
	}
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(out), progressbar.OptionSetVisibility(out != io.Discard),
		progressbar.OptionSetDescription(what), progressbar.OptionSetWidth(30), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())...)
}

// byteProgress is progress for a copy, which writes to the bar.
func byteProgress(cmd *cobra.Command, what string, total int64) *progressbar.ProgressBar {
	return progress(cmd, what, total, progressbar.OptionShowBytes(true), progressbar.OptionUseIECUnits(true))
}
