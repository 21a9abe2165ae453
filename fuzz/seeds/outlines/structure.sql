CREATE TABLE public.posts (
    id bigint NOT NULL,
    "title" text,
    CONSTRAINT titled CHECK (title <> '')
);
