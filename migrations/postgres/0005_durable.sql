-- +goose Up

-- A lease or a revocation that a crash or a failover could take back would be no promise at all.
-- A trigger covers every statement, and needs no session setting, which a pooler would not carry.
-- +goose StatementBegin
CREATE FUNCTION commit_durably() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('synchronous_commit', 'on', true);
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER durable BEFORE INSERT OR UPDATE OR DELETE ON servers FOR EACH STATEMENT
WHEN (current_setting('synchronous_commit') IN ('off', 'local')) EXECUTE FUNCTION commit_durably();

CREATE TRIGGER durable BEFORE INSERT OR UPDATE OR DELETE ON clusters FOR EACH STATEMENT
WHEN (current_setting('synchronous_commit') IN ('off', 'local')) EXECUTE FUNCTION commit_durably();

CREATE TRIGGER durable BEFORE INSERT OR UPDATE OR DELETE ON tokens FOR EACH STATEMENT
WHEN (current_setting('synchronous_commit') IN ('off', 'local')) EXECUTE FUNCTION commit_durably();
