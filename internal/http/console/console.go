// Package console serves the web console. Its files hold no data and need no token; the page calls the API as any client does.
package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/berth/berth/internal/format/body"
)

const root = "/ui/"

// policy allows only these files and this server's API. With trusted types the browser refuses to parse any text as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed static
var static embed.FS

var redirects = map[string]string{"/": root, "/ui": root, root + "api": root + "#/api"}

// Files returns a function that finds the handler of a call for the console, or nil for any other call.
// The console is not a route, so that the routes stay exactly those of the API's description.
func Files(openAPI []byte) func(*http.Request) http.Handler {
	document := sync.OnceValues(func() ([]byte, error) { return body.FromYAML(openAPI) })
	read := func(name string) ([]byte, error) {
		if name == "openapi.json" {
			return document()
		}
		return static.ReadFile("static/" + name)
	}
	return func(r *http.Request) http.Handler {
		name, beneath := strings.CutPrefix(r.URL.Path, root)
		switch target := redirects[r.URL.Path]; {
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
		case target != "":
			return http.RedirectHandler(target, http.StatusFound)
		case beneath:
			name := cmp.Or(name, "index.html")
			if content, err := read(name); err == nil {
				return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { send(w, r, name, content) })
			}
		}
		return nil
	}
}

// send has the browser ask again each time, so that a page never mixes the files of two releases.
func send(w http.ResponseWriter, r *http.Request, name string, content []byte) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
