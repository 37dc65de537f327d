package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

const ownerToken = "the-owner-token-of-the-console-tests"

// holdTimers keeps the page's rests from ending until the test ends them, so that it does not depend on the clock.
// A rest is the only timer that is given a promise's resolver; the stream's own timeouts are dropped.
const holdTimers = `(() => {
	const real = setTimeout;
	window.heldTimers = [];
	window.setTimeout = (run, delay) => (delay < 1000 ? real(run, delay) : void (String(run).includes('[native code]') && heldTimers.push(run)));
})()`

type token struct {
	Token struct {
		ID string `json:"id"`
	} `json:"token"`
	Secret string `json:"secret"`
}

func TestSignInWithAReadToken(t *testing.T) {
	s := populate(apitest.Start(t, testdb.SQLite(t), apitest.Options{Token: ownerToken}))
	issued := apitest.As[token](s.Post("/v1/tokens", `{"name": "console", "scope": "read", "clusters": ["default"]}`))
	p := open(t, s.URL, "/ui/#/nodes/a2")
	p.tolerate("status of 401", "status of 403")
	p.focused("[type=password]")
	p.press("wrong", kb.Enter)
	p.sees(".notice", "refused that token")
	p.focused("[type=password]")
	p.press(" ", issued.Secret, kb.Enter)
	p.sees(".facts", "Hostname a2")
	s.Post("/v1/requests", `{"id": "web", "node": "a2", "resources": {"cpus": 1}}`).OK()
	p.sees("tr", "web.0")

	p.do(chromedp.Reload())
	p.sees("tr", "web.0")
	p.visit("#/what-if/fit?cpus=7")
	p.sees(".verdict", "1 more fits")
	p.visit("#/fleet?cluster=other")
	p.sees(".notice", "Not allowed", "limited to the clusters")
	equal(t, "addresses with the token", p.requested(issued.Secret), []string{})
	equal(t, "what outlives the tab", eval[string](p, `document.cookie + Object.values(localStorage)`), "")

	p.activate("Sign out")
	p.focused("[type=password]")
	equal(t, "what the tab keeps", eval[int](p, `sessionStorage.length`), 0)
	p.press(issued.Secret, kb.Enter)
	p.sees(".notice", "Not allowed")
	p.visit("#/fleet")
	p.sees(".tile", "Nodes 5")
	s.Delete("/v1/tokens/" + issued.Token.ID).OK()
	p.sees(".sign-in", "was revoked")
}

func TestSignInWithoutTLSTakesConsent(t *testing.T) {
	s := populate(apitest.Start(t, testdb.SQLite(t), apitest.Options{Token: ownerToken}))
	p := open(t, s.URL, "/ui/#/nodes/a2")
	p.tolerate("status of 401")
	p.focused("[type=password]")
	// Loopback counts as secure.
	eval[bool](p, `Object.defineProperty(window, 'isSecureContext', {value: false}).isSecureContext`)
	p.press("wrong", kb.Enter)
	p.sees(".sign-in", "Send it without TLS")
	p.focused("[type=password]")
	p.press(ownerToken, kb.Enter)
	p.focused("[type=checkbox]")
	equal(t, "the token kept", eval[bool](p, `Object.values(sessionStorage).includes('`+ownerToken+`')`), false)
	p.press(" ", kb.Enter)
	p.sees(".facts", "Hostname a2")
}

func TestAServiceTokenSeesItsOwnService(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{Token: ownerToken})
	addServices(s)
	issued := apitest.As[token](s.Post("/v1/tokens", `{"name": "store", "scope": "read", "services": ["store"]}`))
	p := open(t, s.URL, "/ui/#/services/store")
	p.tolerate("status of 401", "status of 403 (Forbidden) "+s.URL+"/v1/config")
	p.focused("[type=password]")
	p.press(issued.Secret, kb.Enter)
	p.sees(".card", "Pods", "data-0")
	s.Delete("/v1/services/store/pods/data-0").OK()
	p.sees(".card", "No pod is placed")
}

func TestAnEmptyClusterSaysHowToAddANodeAndShowsIt(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/")
	p.sees(".tile", "Nodes 5")
	p.fill("cluster", "lab"+kb.Enter)
	p.sees(".empty", "The cluster lab has no nodes yet", "curl '"+s.URL+"/v1/nodes?cluster=lab'")
	s.Post("/v1/nodes?cluster=lab", eval[string](p, `document.querySelector('.empty pre').textContent.split("'")[3]`)).OK()
	p.sees(".tile", "Nodes 1")
	p.counts(".empty", 0)
	p.focus(".map canvas", "")
	p.sees(".tip", "n1 ready")
}

func TestUpdatesKeepFocusAndWhatWasTyped(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/")
	p.fill("filter", "a")
	p.fill("cluster", "half-typ")
	s.Put("/v1/nodes/a0", `{"resources": {"cpus": 1}}`).OK()
	p.sees(".tile", "Nodes 6")
	p.focused("[name=cluster]")
	equal(t, "the fields", eval[[]string](p, `[...document.querySelectorAll('input')].map((e) => e.value)`), []string{"half-typ", "a"})

	p.activate("Waiting")
	p.focus("a", "train")
	s.Post("/v1/requests", `{"id": "ahead", "resources": {"gpus": 2}}`).OK()
	p.sees("tbody tr:first-child", "ahead")
	equal(t, "the link with the focus", eval[string](p, `document.activeElement.textContent`), "train")
}

func TestManyChangesCostOneRefresh(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/#/nowhere")
	eval[chromedp.Void](p, holdTimers)
	p.visit("#/fleet")
	p.sees(".tile", "Nodes 5")
	for i := range 100 {
		s.Put(fmt.Sprint("/v1/nodes/n", i), `{"resources": {"cpus": 1}}`).OK()
	}
	eval[chromedp.Void](p, `heldTimers.splice(0).forEach((wake) => wake())`)
	p.sees(".tile", "Nodes 105")
	equal(t, "the reads of the fleet", len(p.requested("/v1/fleet")), 2)
	equal(t, "the streams", len(p.requested("/v1/events")), 2)
}

func TestAHiddenOrPausedTabStopsFetching(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/#/nowhere")
	eval[chromedp.Void](p, holdTimers)
	p.visit("#/fleet")
	p.sees(".tile", "Nodes 5")
	hide := func(hidden bool) {
		eval[chromedp.Void](p, script(`Object.defineProperty(document, 'hidden', {value: %s, configurable: true});
			document.dispatchEvent(new Event('visibilitychange'))`, hidden))
	}
	for i, toggle := range []func(bool){hide, func(bool) { p.focus("#live", ""); p.press(kb.Enter) }} {
		toggle(true)
		before := len(p.requested("/v1/"))
		s.Put(fmt.Sprint("/v1/nodes/n", i), `{"resources": {"cpus": 1}}`).OK()
		// A call of the test's own takes as long as the event would, and then marks the place in the page's requests.
		eval[chromedp.Void](p, `(async () => {
			await fetch('/readyz');
			heldTimers.splice(0).forEach((wake) => wake());
			await fetch('/readyz');
		})()`)
		equal(t, "the calls meanwhile", len(p.requested("/v1/")), before)
		toggle(false)
		p.sees(".tile", fmt.Sprint("Nodes ", 6+i))
	}
}

func TestAnOutageKeepsTheLastAnswerAndEndsByItself(t *testing.T) {
	s := populate(start(t))
	// A restarted server has a new port, so the page reaches it through one that stays.
	var target atomic.Pointer[string]
	aim := func() { target.Store(new(strings.TrimPrefix(s.URL, "http://"))) }
	aim()
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", *target.Load() },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	t.Cleanup(front.Close)
	p := open(t, front.URL, "/ui/")
	p.tolerate("net::ERR_", "status of 503")
	p.sees(".tile", "Nodes 5")
	s.Stop()
	p.sees(".notice", "Disconnected", "Showing the last answer")
	p.sees("#live", "Retrying")
	p.sees(".tile", "Nodes 5")
	s.Restart()
	aim()
	s.Put("/v1/nodes/new", `{"resources": {"cpus": 1}}`).OK()
	p.sees(".tile", "Nodes 6")
	p.sees("#live", "Live")
	p.counts(".notice", 0)
}

func TestTheClusterFieldSuggestsThoseThatExist(t *testing.T) {
	s := start(t)
	s.Put("/v1/nodes/n1?cluster=east", `{"resources": {"cpus": 1}}`).OK()
	p := open(t, s.URL, "/ui/")
	p.sees(".empty", "has no nodes yet")
	p.fill("cluster", "e")
	p.until(`[...document.querySelectorAll('#clusters option')].map((o) => o.value).join() === 'default,east'`)
}
