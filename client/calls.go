package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
)

// ErrNotBerth is for a success without the body that the API promises.
var ErrNotBerth = errors.New("the answer is not Berth's")

// Read decodes and closes the answer of a method that does not end in WithResponse.
// As a jsontext.Value it keeps every digit, and the fields that this SDK does not know.
func Read[T any](response *http.Response, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return value, fmt.Errorf("%w: %w", errLost, err)
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, fmt.Errorf("%w: %w", ErrNotBerth, err)
	}
	return value, nil
}

// errLost is for an answer that began and did not end.
var errLost = errors.New("the connection was lost")

// Query sets a query parameter of a call.
func Query(name, value string) RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		query := request.URL.Query()
		query.Set(name, value)
		request.URL.RawQuery = query.Encode()
		return nil
	}
}

// Temporary reports whether a call failed because the server was unreachable or busy. It may have taken effect.
func Temporary(err error) bool {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Temporary()
	}
	// These come from a server that is there, and would answer the same again.
	if errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(*tls.CertificateVerificationError)) {
		return false
	}
	return errors.As(err, new(*url.Error)) || errors.Is(err, errLost)
}

// Retry makes a call up to six times in about three seconds, while its failure is Temporary.
// The call must be safe to repeat, as a request with an id is.
func Retry[T any](ctx context.Context, call func() (T, error)) (T, error) {
	const repeats = 5
	for failures := 0; ; failures++ {
		value, err := call()
		if !Temporary(err) || failures == repeats || !pause(ctx, failures) {
			return value, err
		}
	}
}

// pause waits twice as long after each failure, up to a few seconds. It returns false if ctx ended first.
func pause(ctx context.Context, failures int) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(100 * time.Millisecond << min(failures, 5)):
		return true
	}
}

// QuantityOf returns an amount as people write it, such as "2", "500m" or "4Gi". The server reads it.
func QuantityOf(text string) (quantity Quantity) {
	_ = quantity.FromQuantity1(text) // every string has a JSON form
	return quantity
}
