-- +goose Up

CREATE TABLE drains (
    cluster text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    state text COLLATE "C" NOT NULL,
    doc json NOT NULL,
    PRIMARY KEY (cluster, id)
);
