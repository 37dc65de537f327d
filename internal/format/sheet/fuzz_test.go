package sheet

import (
	"errors"
	"strings"
	"testing"

	"github.com/berth/berth/internal/domain/problem"
)

func FuzzSheet(f *testing.F) {
	f.Add("Title\n\nsn;CPU;mem (GiB)\nn1;4,5;\"1.024,0\"\n# gone\n;;\nTotal;1;2\n")
	f.Add("id\tcpu_milli\tgpus\nn1\t1 000\t\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Open([]byte(text), "", nil); err != nil {
			if _, ok := errors.AsType[*problem.Error](err); !ok {
				t.Errorf("%v is not a problem with the input", err)
			}
		}
		text = strings.ReplaceAll(text, "\r", "")
		if got, want := read(strings.ReplaceAll(text, "\n", "\r\n"), ""), read(text, ""); got != want {
			t.Errorf("with CRLF it reads as %q, and with LF as %q", got, want)
		}
	})
}
