-- +goose Up

CREATE TABLE drains (
    cluster TEXT NOT NULL,
    id TEXT NOT NULL,
    state TEXT NOT NULL,
    doc TEXT NOT NULL,
    PRIMARY KEY (cluster, id)
) STRICT;
