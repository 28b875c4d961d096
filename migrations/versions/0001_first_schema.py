"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "channel_mappings",
        sa.Column("channel_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(collation="C"), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=True),
        sa.Column("article_id", sa.BigInteger(), nullable=True),
        sa.Column("article_run_id", sa.Integer(), nullable=True),
        sa.Column("product_id", sa.BigInteger(), nullable=True),
        sa.Column("product_run_id", sa.Integer(), nullable=True),
        sa.Column("replay", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("channel_id", "key", name=op.f("channel_mappings_pkey")),
    )
    op.create_table(
        "check_severities",
        sa.Column("check", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("check", name=op.f("check_severities_pkey")),
    )
    op.create_table(
        "consumers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("consumers_pkey")),
        sa.UniqueConstraint("name", name=op.f("consumers_name_key")),
    )
    op.create_table(
        "findings",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("check", sa.Text(collation="C"), nullable=False),
        sa.Column("severity", sa.Text(collation="C"), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(collation="C"), nullable=True),
        sa.Column("field", sa.Text(), nullable=True),
        sa.Column("value", sa.Text(), nullable=True),
        sa.Column("line", sa.BigInteger(), nullable=True),
        sa.Column("known", sa.Boolean(), nullable=False),
    )
    op.create_index(
        op.f("findings_run_id_check_known_line_index"),
        "findings",
        ["run_id", "check", "known", "line"],
        unique=False,
    )
    op.create_index(
        "findings_run_id_key_index",
        "findings",
        ["run_id", sa.literal_column("coalesce(key, ''::text)")],
        unique=False,
    )
    op.create_table(
        "records",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=False),
        sa.Column("channel_id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("public_run_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(collation="C"), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.Column("number", sa.Text(collation="C"), nullable=True),
        sa.Column("gtin", sa.Text(collation="C"), nullable=True),
        sa.Column("status_code", sa.Text(collation="C"), nullable=False),
        sa.Column("product_id", sa.BigInteger(), nullable=True),
        sa.Column("words", postgresql.TSVECTOR(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("records_pkey")),
    )
    op.create_index(op.f("records_gtin_index"), "records", ["gtin"], unique=False)
    op.create_index(op.f("records_number_index"), "records", ["number"], unique=False)
    op.create_index(
        op.f("records_product_id_index"),
        "records",
        ["product_id"],
        unique=False,
        postgresql_where=sa.text("product_id IS NOT NULL"),
    )
    op.create_index(
        op.f("records_supplier_id_kind_id_index"), "records", ["supplier_id", "kind", "id"], unique=False
    )
    op.create_index(
        op.f("records_words_index"),
        "records",
        ["words"],
        unique=False,
        postgresql_using="gin",
        postgresql_with={"gin_pending_list_limit": 262144},
    )
    op.create_table(
        "sources",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("batch", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "batch", name=op.f("sources_pkey")),
    )
    op.create_table(
        "stored_files",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.Text(collation="C"), nullable=False),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "record_id", "name", name=op.f("stored_files_pkey")),
    )
    op.create_index(
        op.f("stored_files_supplier_id_name_run_id_record_id_index"),
        "stored_files",
        ["supplier_id", "name", "run_id", "record_id"],
        unique=False,
    )
    op.create_table(
        "suppliers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("contacts", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("two_people", sa.Boolean(), nullable=False),
        sa.Column("supersede", sa.Boolean(), nullable=False),
        sa.Column("automatic_publishing", sa.Boolean(), nullable=False),
        sa.Column("thresholds", postgresql.JSONB(), nullable=False),
        sa.Column("suspended_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("suppliers_pkey")),
        sa.UniqueConstraint("code", name=op.f("suppliers_code_key")),
    )
    op.create_table(
        "traces",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(collation="C"), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=True),
        sa.Column("article_id", sa.BigInteger(), nullable=True),
        sa.Column("article_run_id", sa.Integer(), nullable=True),
        sa.Column("product_id", sa.BigInteger(), nullable=True),
        sa.Column("product_run_id", sa.Integer(), nullable=True),
        sa.Column("replay", sa.Text(), nullable=True),
        sa.Column("refused", sa.Boolean(), nullable=False),
        sa.Column("line", sa.BigInteger(), nullable=True),
        sa.Column("source_batch", sa.BigInteger(), nullable=True),
        sa.Column("source_start", sa.Integer(), nullable=True),
        sa.Column("source_length", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("run_id", "key", name=op.f("traces_pkey")),
    )
    op.create_table(
        "versions",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(collation="C"), nullable=False),
        sa.Column("change", sa.Text(collation="C"), nullable=False),
        sa.Column("previous_run_id", sa.Integer(), nullable=True),
        sa.Column("changed_fields", postgresql.ARRAY(sa.Text()), nullable=True),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.Column("number", sa.Text(collation="C"), nullable=True),
        sa.Column("gtin", sa.Text(collation="C"), nullable=True),
        sa.Column("status_code", sa.Text(collation="C"), nullable=False),
        sa.Column("product_id", sa.BigInteger(), nullable=True),
        sa.Column("identity", sa.Text(collation="C"), nullable=True),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("missing_files", sa.Integer(), nullable=True),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("restricted", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("run_id", "record_id", name=op.f("versions_pkey")),
    )
    op.create_index(
        op.f("versions_run_id_change_record_id_index"),
        "versions",
        ["run_id", "change", "record_id"],
        unique=False,
        postgresql_where=sa.text("change <> 'new'"),
    )
    op.create_table(
        "audit_log",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=True),
        sa.Column("provision_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["supplier_id"], ["suppliers.id"], name=op.f("audit_log_supplier_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("audit_log_pkey")),
    )
    op.create_index(op.f("audit_log_provision_id_index"), "audit_log", ["provision_id"], unique=False)
    op.create_table(
        "channels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("parameters", postgresql.JSONB(), nullable=False),
        sa.ForeignKeyConstraint(["supplier_id"], ["suppliers.id"], name=op.f("channels_supplier_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("channels_pkey")),
        sa.UniqueConstraint("supplier_id", "name", name=op.f("channels_supplier_id_name_key")),
    )
    op.create_table(
        "glns",
        sa.Column("gln", sa.Text(), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["supplier_id"], ["suppliers.id"], name=op.f("glns_supplier_id_fkey")),
        sa.PrimaryKeyConstraint("gln", name=op.f("glns_pkey")),
    )
    op.create_table(
        "remembered_choices",
        sa.Column("supplier_id", sa.Integer(), nullable=False),
        sa.Column("check", sa.Text(), nullable=False),
        sa.Column("choice", sa.Text(), nullable=False),
        sa.Column("mapping", postgresql.JSONB(), nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["supplier_id"], ["suppliers.id"], name=op.f("remembered_choices_supplier_id_fkey")
        ),
        sa.PrimaryKeyConstraint("supplier_id", "check", name=op.f("remembered_choices_pkey")),
    )
    op.create_table(
        "ssh_keys",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["supplier_id"], ["suppliers.id"], name=op.f("ssh_keys_supplier_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("ssh_keys_pkey")),
        sa.UniqueConstraint("supplier_id", "fingerprint", name=op.f("ssh_keys_supplier_id_fingerprint_key")),
    )
    op.create_table(
        "users",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=True),
        sa.Column("consumer_id", sa.Integer(), nullable=True),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("session_key", sa.Text(), nullable=False),
        sa.Column("ended_sessions", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.CheckConstraint(
            "(consumer_id IS NOT NULL) = (role = 'consumer')", name=op.f("users_consumer_check")
        ),
        sa.CheckConstraint(
            "(supplier_id IS NOT NULL) = (role IN ('uploader', 'reviewer', 'administrator'))",
            name=op.f("users_supplier_check"),
        ),
        sa.ForeignKeyConstraint(["consumer_id"], ["consumers.id"], name=op.f("users_consumer_id_fkey")),
        sa.ForeignKeyConstraint(["supplier_id"], ["suppliers.id"], name=op.f("users_supplier_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("users_pkey")),
        sa.UniqueConstraint("email", name=op.f("users_email_key")),
        sa.UniqueConstraint("session_key", name=op.f("users_session_key_key")),
    )
    op.create_table(
        "password_links",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("seed", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("password_links_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("password_links_pkey")),
        sa.UniqueConstraint("seed", name=op.f("password_links_seed_key")),
    )
    op.create_index(op.f("password_links_user_id_index"), "password_links", ["user_id"], unique=False)
    op.create_table(
        "provisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=False),
        sa.Column("channel_id", sa.Integer(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "queued",
                "processing",
                "waiting",
                "staged",
                "approved",
                "published",
                "rejected",
                "failed",
                name="state",
                native_enum=False,
                length=16,
            ),
            nullable=False,
        ),
        sa.Column("state_since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("type", sa.Text(), nullable=True),
        sa.Column("format", sa.Text(), nullable=True),
        sa.Column("file_name", sa.Text(), nullable=True),
        sa.Column("file_key", sa.Text(), nullable=True),
        sa.Column("file_size", sa.BigInteger(), nullable=True),
        sa.Column("idempotency_key", sa.Text(), nullable=True),
        sa.Column("chosen_type", sa.Text(), nullable=True),
        sa.Column("restores_id", sa.Integer(), nullable=True),
        sa.Column("uploaded_by", sa.Text(), nullable=False),
        sa.Column("uploader_email", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("progress", postgresql.JSONB(), nullable=True),
        sa.Column("parameters", postgresql.JSONB(), nullable=False),
        sa.Column("answers", postgresql.JSONB(), nullable=False),
        sa.Column("run_shown", sa.Integer(), nullable=True),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("reminded", sa.Boolean(), nullable=False),
        sa.Column("publish_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("dropped", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("provisions_channel_id_fkey")),
        sa.ForeignKeyConstraint(["restores_id"], ["provisions.id"], name=op.f("provisions_restores_id_fkey")),
        sa.ForeignKeyConstraint(["supplier_id"], ["suppliers.id"], name=op.f("provisions_supplier_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("provisions_pkey")),
        sa.UniqueConstraint(
            "supplier_id", "idempotency_key", name=op.f("provisions_supplier_id_idempotency_key_key")
        ),
    )
    op.create_index(
        "one_provision_holds_the_lane",
        "provisions",
        ["supplier_id"],
        unique=True,
        postgresql_where=sa.text("state IN ('processing', 'waiting', 'staged', 'approved')"),
    )
    op.create_index(op.f("provisions_state_index"), "provisions", ["state"], unique=False)
    op.create_index(
        op.f("provisions_supplier_id_id_index"), "provisions", ["supplier_id", "id"], unique=False
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=True),
        sa.Column("consumer_id", sa.Integer(), nullable=True),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint(
            "num_nonnulls(supplier_id, consumer_id, user_id) = 1", name=op.f("tokens_owner_check")
        ),
        sa.ForeignKeyConstraint(["consumer_id"], ["consumers.id"], name=op.f("tokens_consumer_id_fkey")),
        sa.ForeignKeyConstraint(["supplier_id"], ["suppliers.id"], name=op.f("tokens_supplier_id_fkey")),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("tokens_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("tokens_pkey")),
        sa.UniqueConstraint("digest", name=op.f("tokens_digest_key")),
    )
    op.create_table(
        "mails",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("provision_id", sa.Integer(), nullable=True),
        sa.Column("password_link_id", sa.Integer(), nullable=True),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("recipients", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("html", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["password_link_id"],
            ["password_links.id"],
            name=op.f("mails_password_link_id_fkey"),
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(["provision_id"], ["provisions.id"], name=op.f("mails_provision_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("mails_pkey")),
    )
    op.create_index(
        op.f("mails_due_at_index"),
        "mails",
        ["due_at"],
        unique=False,
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("provision_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("result", postgresql.JSONB(), nullable=True),
        sa.ForeignKeyConstraint(["provision_id"], ["provisions.id"], name=op.f("runs_provision_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("runs_pkey")),
        sa.UniqueConstraint("provision_id", "number", name=op.f("runs_provision_id_number_key")),
    )
    op.create_table(
        "publications",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("provision_id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("supplier_id", sa.Integer(), nullable=False),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["provision_id"], ["provisions.id"], name=op.f("publications_provision_id_fkey")
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("publications_run_id_fkey")),
        sa.ForeignKeyConstraint(
            ["supplier_id"], ["suppliers.id"], name=op.f("publications_supplier_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("publications_pkey")),
        sa.UniqueConstraint("provision_id", name=op.f("publications_provision_id_key")),
        sa.UniqueConstraint("run_id", name=op.f("publications_run_id_key")),
    )
    op.create_index(op.f("publications_supplier_id_index"), "publications", ["supplier_id"], unique=False)
    op.create_table(
        "ticks",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("ticks_run_id_fkey")),
        sa.PrimaryKeyConstraint("run_id", "subject", name=op.f("ticks_pkey")),
    )
    op.create_foreign_key("provisions_run_id_fkey", "provisions", "runs", ["run_id"], ["id"])
    op.execute("CREATE SEQUENCE pool_ids")
    # A usual document is just over the 2 kB at which PostgreSQL starts to compress, which is slow.
    op.execute("ALTER TABLE versions SET (toast_tuple_target = 8160)")
    op.execute("ALTER TABLE sources ALTER content SET STORAGE EXTERNAL")
