package main

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"syscall"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/format/nodelist"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitNo          = 3 // the command ran, and its answer is no
	exitDenied      = 4
	exitNotFound    = 5
	exitRefused     = 6 // the input is invalid, or conflicts with live state
	exitUnavailable = 7 // trying again may help
	exitInterrupted = 130
)

// noError is an answer of no.
type noError string

func (e noError) Error() string { return string(e) }

// unless returns an answer of no, or nil for yes.
func unless(yes bool, format string, args ...any) error {
	if yes {
		return nil
	}
	return noError(fmt.Sprintf(format, args...))
}

// usageError is a fault of the command line that shows only once the command runs.
type usageError string

func (e usageError) Error() string { return string(e) }

// invalid returns the refusal of an input that is not worth sending.
func invalid(format string, args ...any) error {
	return &client.Problem{Status: http.StatusUnprocessableEntity, Code: "invalid", Detail: fmt.Sprintf(format, args...)}
}

// unfit reports the faults that a format found as those that a server finds are reported.
func unfit(err error) error {
	var faults []client.Fault
	for _, fault := range nodelist.Faults(err) {
		faults = append(faults, client.Fault{Field: fault.Field, Code: fault.Code, Message: fault.Message})
	}
	if faults == nil {
		return err
	}
	return &client.Problem{Status: http.StatusUnprocessableEntity, Code: "invalid", Detail: err.Error(), Faults: &faults}
}

// report prints an error, and returns its exit code.
func report(out io.Writer, err error) int {
	fmt.Fprintln(out, "berth:", plain(err.Error()))
	problem, refused := errors.AsType[*client.Problem](err)
	if refused && len(value(problem.Faults)) > 1 {
		for _, fault := range *problem.Faults {
			fmt.Fprintf(out, "  %s: %s\n", plain(fault.Field), plain(fault.Message))
		}
	}
	switch {
	case errors.As(err, new(noError)):
		return exitNo
	case errors.Is(err, client.ErrNotBerth), errors.Is(err, http.ErrSchemeMismatch), errors.As(err, new(x509.HostnameError)), refusedWith(err, "no_route"):
		fmt.Fprintln(out, "Check BERTH_URL.")
		return exitFailed
	case refusedWith(err, "unexpected_answer") && (problem.Status == http.StatusBadRequest || problem.Status == http.StatusNotFound):
		fmt.Fprintln(out, "Check BERTH_URL. A server with a certificate needs https://.")
		return exitFailed
	case errors.As(err, new(x509.UnknownAuthorityError)):
		fmt.Fprintln(out, "Add the certificate's authority to the system's or, on Linux, name its file in SSL_CERT_FILE.")
		return exitFailed
	case errors.Is(err, syscall.ECONNREFUSED):
		fmt.Fprintln(out, "Check that berthd is running, and that BERTH_URL names it.")
		return exitUnavailable
	case errors.Is(err, client.ErrPlainHTTP):
		fmt.Fprintln(out, "Use an https:// BERTH_URL or, on a network that you trust, set BERTH_PLAIN_HTTP=1.")
		return exitUsage
	case client.Temporary(err):
		return exitUnavailable
	case !refused || problem.Status >= http.StatusInternalServerError:
		return exitFailed
	case problem.Status == http.StatusUnauthorized:
		fmt.Fprintln(out, "Set BERTH_TOKEN to a valid token.")
		return exitDenied
	case problem.Status == http.StatusForbidden:
		return exitDenied
	case problem.Status == http.StatusNotFound:
		return exitNotFound
	}
	return exitRefused
}

// refusedWith reports whether the server refused a call with a code.
func refusedWith(err error, code string) bool {
	problem, ok := errors.AsType[*client.Problem](err)
	return ok && problem.Code == code
}
