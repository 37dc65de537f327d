-- +goose Up

-- SQLite syncs every write already. This keeps the two schemas at one version.
SELECT 1;
