package main

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) tokensCommand() *cobra.Command {
	return noun("tokens", "Create, list and revoke bearer tokens",
		a.createTokenCommand(),
		verb("list", "List tokens, oldest first", a.listTokens),
		verb("revoke ID", "Revoke a token, and those that it created", a.done(byID(a.api.RevokeToken), "Revoked", "token")))
}

func (a *app) createTokenCommand() *cobra.Command {
	cmd := verb("create NAME", "Create a token, and print its secret", nil)
	cmd.Example = "  berth tokens create kafka-scheduler --scope write --services kafka"
	scope := cmd.Flags().String("scope", "read", "what it may do: read, write or admin")
	clusters := cmd.Flags().StringSlice("clusters", nil, "the only clusters that it reaches (default all)")
	services := cmd.Flags().StringSlice("services", nil, "the only services that it reaches (default everything)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ask := client.TokenAsk{Name: args[0], Scope: client.TokenScope(strings.ToLower(*scope))}
		// A list that was given empty is sent, and refused: it must not stand for everything.
		if cmd.Flags().Changed("clusters") {
			ask.Clusters = trimmed(*clusters)
		} else if cmd.Flags().Changed("cluster") {
			ask.Clusters = &[]string{a.cluster}
		}
		if cmd.Flags().Changed("services") {
			ask.Services = trimmed(*services)
		}
		got, err := fetch[client.IssuedToken](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
			return a.api.CreateToken(ctx, nil, ask)
		})
		if err != nil {
			return err
		}
		note(cmd, "Created the token %s. Its secret is shown only now.", got.value.Token.ID)
		return a.print(cmd, got.text, []string{got.value.Secret})
	}
	return cmd
}

func (a *app) listTokens(cmd *cobra.Command, _ []string) error {
	tokens, err := client.All[client.Token](cmd.Context(), a.api.ListTokens, nil)
	if err != nil {
		return err
	}
	all := client.TokenList{Tokens: tokens}
	slices.SortStableFunc(all.Tokens, func(a, b client.Token) int { return a.Created.Compare(b.Created) })
	rows := [][]string{{"ID", "NAME", "SCOPE", "CLUSTERS", "SERVICES", "CREATED"}}
	for _, t := range all.Tokens {
		rows = append(rows, []string{t.ID, t.Name, string(t.Scope), limit(t.Clusters), limit(t.Services), t.Created.Format(time.RFC3339)})
	}
	return a.print(cmd, all, rows...)
}

func limit(names *[]string) string {
	if names == nil {
		return "(all)"
	}
	return strings.Join(*names, ",")
}
