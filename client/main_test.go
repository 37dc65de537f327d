package client_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/berth/berth/internal/apitest"
)

// outsideTests is as much of a test as a server needs, since an example has none.
type outsideTests struct{ testing.TB }

func (outsideTests) Helper()           {}
func (outsideTests) Cleanup(func())    {}
func (outsideTests) Output() io.Writer { return os.Stderr }
func (outsideTests) Fatal(args ...any) { panic(args[0]) }
func (outsideTests) Error(args ...any) { panic(args[0]) }

// TestMain runs the server that the examples find in their environment.
func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "berth-examples")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	s := apitest.Start(outsideTests{}, filepath.Join(folder, "berth.db"), apitest.Options{Token: "example"})
	defer s.Stop()
	if err := errors.Join(os.Setenv("BERTH_URL", s.URL), os.Setenv("BERTH_TOKEN", s.Token)); err != nil {
		panic(err)
	}
	m.Run()
}
