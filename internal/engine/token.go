package engine

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"github.com/berth/berth/internal/domain/access"
	"github.com/berth/berth/internal/domain/problem"
)

const (
	// TokenTrust is how long a token is taken to be valid after the store was asked about it.
	TokenTrust = time.Second
	// MaxTokens limits the tokens of one store.
	MaxTokens = 10_000
	// maxStrangers limits the lookups in hand of secrets that are not known here, so that wrong ones cannot swamp the store.
	maxStrangers = 256
)

// TokenStore keeps the tokens, which belong to no cluster.
type TokenStore interface {
	// AddToken adds nothing if the token's issuer has been revoked.
	AddToken(ctx context.Context, token *access.Token, hash string) (added bool, err error)
	// RemoveToken also removes the tokens that descend from it.
	RemoveToken(ctx context.Context, id string) error
	// Token returns the token with a hash, or nil.
	Token(ctx context.Context, hash string) (*access.Token, error)
	// Tokens lists them all, by id.
	Tokens(ctx context.Context) ([]*access.Token, error)
}

// ErrUnauthorized is the answer to a secret that is missing, wrong or revoked.
var ErrUnauthorized = problem.New(problem.Unauthorized, "unauthorized", "the call needs the header Authorization: Bearer <token>, with a valid token")

// keyring remembers the tokens that have been used here.
type keyring struct {
	seen    sync.Map // of hashes to sightings
	lookups singleflight.Group
	revoked atomic.Int64 // counts the revocations made here, each of which voids the sightings before it
	guarded atomic.Pointer[bool]

	strangers atomic.Int32
	stranger  sync.Mutex
}

type sighting struct {
	token   *access.Token
	asked   time.Time
	revoked int64
}

// Authenticate returns the stored token with a secret. It refuses the call if the store cannot vouch for it.
func (e *Engine) Authenticate(ctx context.Context, secret string) (*access.Token, error) {
	if !strings.HasPrefix(secret, access.Prefix) {
		return nil, ErrUnauthorized
	}
	k, hash, began, revoked := &e.keys, access.Hash(secret), time.Now(), e.keys.revoked.Load()
	// A lookup that another call started may be too old for this one. The next cannot be.
	for found, known := k.seen.Load(hash); ; {
		if s, ok := found.(sighting); ok && s.revoked >= revoked && began.Sub(s.asked) < TokenTrust {
			return s.token, nil
		}
		var err error
		if found, err, _ = k.lookups.Do(hash, func() (any, error) { return e.lookUp(ctx, hash, known) }); err != nil {
			return nil, err
		}
	}
}

func (e *Engine) lookUp(ctx context.Context, hash string, known bool) (s sighting, err error) {
	// Other calls may be waiting for the same answer, so this one's going away must not end the lookup.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), controlTimeout)
	defer cancel()
	k := &e.keys
	if !known {
		defer k.strangers.Add(-1)
		if k.strangers.Add(1) > maxStrangers {
			return s, problem.New(problem.Busy, "busy", "too many tokens are being looked up; try again")
		}
		k.stranger.Lock()
		defer k.stranger.Unlock()
	}
	s.asked, s.revoked = time.Now(), k.revoked.Load()
	switch s.token, err = e.store.Token(ctx, hash); {
	case err != nil:
		return s, e.unavailable("look up a token", err)
	case s.token == nil:
		k.seen.Delete(hash)
		return s, ErrUnauthorized
	}
	k.seen.Store(hash, s)
	return s, nil
}

// Guarded reports whether the store held tokens when this replica first asked.
func (e *Engine) Guarded(ctx context.Context) (bool, error) {
	if e.keys.guarded.Load() == nil {
		tokens, err := e.Tokens(ctx)
		if err != nil {
			return false, err
		}
		e.keys.guarded.CompareAndSwap(nil, new(len(tokens) > 0))
	}
	return *e.keys.guarded.Load(), nil
}

// Tokens lists the stored tokens, by id.
func (e *Engine) Tokens(ctx context.Context) ([]*access.Token, error) {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	tokens, err := e.store.Tokens(ctx)
	if err != nil {
		return nil, e.unavailable("list tokens", err)
	}
	return tokens, nil
}

// Issue creates a token that allows no more than its issuer, and returns its secret, which is not kept.
func (e *Engine) Issue(ctx context.Context, issuer *access.Token, name string, grant access.Grant) (_ *access.Token, secret string, _ error) {
	if !issuer.Covers(grant) {
		return nil, "", problem.New(problem.Forbidden, "beyond_token", "a token cannot create one that reaches clusters or services that it does not")
	}
	if tokens, err := e.Tokens(ctx); err != nil {
		return nil, "", err
	} else if len(tokens) >= MaxTokens {
		return nil, "", problem.New(problem.Conflict, "too_many", "there are %d tokens, which is the limit; revoke some", MaxTokens)
	}
	token := &access.Token{ID: uuid.NewString(), Name: name, Grant: grant, Issuer: issuer.ID, Created: e.Now().UTC()}
	secret = access.Prefix + rand.Text()
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	if added, err := e.store.AddToken(ctx, token, access.Hash(secret)); err != nil {
		return nil, "", e.unavailable("store a token", err)
	} else if !added {
		return nil, "", ErrUnauthorized
	}
	e.Log.InfoContext(ctx, "created a token", "id", token.ID, "name", name, "scope", grant.Scope, "by", issuer.Name)
	return token, secret, nil
}

// Revoke removes a token and its descendants. To a caller that does not cover a token, it does not exist.
func (e *Engine) Revoke(ctx context.Context, by *access.Token, id string) error {
	tokens, err := e.Tokens(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	for _, token := range tokens {
		if token.ID != id || !by.Covers(token.Grant) {
			continue
		}
		err := e.store.RemoveToken(ctx, id)
		if e.keys.revoked.Add(1); err != nil {
			return e.unavailable("revoke a token", err)
		}
		e.Log.InfoContext(ctx, "revoked a token", "id", id, "name", token.Name, "by", by.Name)
		return nil
	}
	return problem.Missing("token", id)
}
