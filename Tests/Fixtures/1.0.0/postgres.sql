SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.own_parts_775d13368f7777b9 (
    key bigint NOT NULL,
    body text,
    parent bigint,
    changed bigint,
    origin bigint,
    seed_key text,
    pristine text,
    tree_hash bigint,
    id bytea
);
CREATE TABLE public.own_things_372c62471479b515 (
    key bigint NOT NULL,
    body text,
    parent bigint,
    changed bigint,
    origin bigint,
    seed_key text,
    pristine text,
    tree_hash bigint,
    id bytea,
    by_e4afa9ec4f3b bytea,
    by_a4bbf5ca6bd9 bytea,
    by_bbbaaf376694 bytea,
    by_f74836324937 bytea
);
CREATE TABLE public.records_parts_0da3dc6299b8dc81 (
    key bigint NOT NULL,
    body text,
    parent bigint,
    changed bigint,
    origin bigint,
    seed_key text,
    pristine text,
    tree_hash bigint,
    id bytea
);
CREATE TABLE public.records_staff_7eba5a8ac324d8e0 (
    key bigint NOT NULL,
    body text,
    parent bigint,
    changed bigint,
    origin bigint,
    seed_key text,
    pristine text,
    tree_hash bigint,
    id bytea
);
CREATE TABLE public.records_things_77be9863bd58b7d4 (
    key bigint NOT NULL,
    body text,
    parent bigint,
    changed bigint,
    origin bigint,
    seed_key text,
    pristine text,
    tree_hash bigint,
    id bytea,
    by_e4afa9ec4f3b bytea,
    by_a4bbf5ca6bd9 bytea,
    by_bbbaaf376694 bytea,
    by_f74836324937 bytea
);
CREATE TABLE public.seedbed_answers (
    owner bigint NOT NULL,
    key bytea NOT NULL,
    request bytea,
    given bigint,
    status bigint,
    headers bytea,
    body bytea
);
CREATE TABLE public.seedbed_catalog (
    body text NOT NULL
);
CREATE TABLE public.seedbed_epochs (
    first_change bigint NOT NULL,
    mark bigint NOT NULL
);
CREATE TABLE public.seedbed_people (
    owner bigint NOT NULL,
    identity bytea NOT NULL
);
CREATE TABLE public.seedbed_store (
    format bigint NOT NULL,
    revision bigint NOT NULL,
    clock bigint NOT NULL
);
CREATE TABLE public.seedbed_tallies (
    owner bigint NOT NULL,
    level text NOT NULL,
    records bigint,
    bytes bigint,
    next_id bigint,
    last_id bigint,
    born bigint,
    version bigint
);
CREATE TABLE public.seedbed_tombstones (
    level text NOT NULL,
    parent bigint NOT NULL,
    changed bigint NOT NULL,
    id text,
    key bigint NOT NULL,
    origin bigint NOT NULL,
    seed_key text,
    pristine text
);
COPY public.own_parts_775d13368f7777b9 (key, body, parent, changed, origin, seed_key, pristine, tree_hash, id) FROM stdin;
4503599627370496	{"id":"A"}	4503599627370496	0	0	\N	\N	0	\\x4061004100
4503599627370497	{"id":"b"}	4503599627370496	0	0	\N	\N	0	\\x40620000
\.
COPY public.own_things_372c62471479b515 (key, body, parent, changed, origin, seed_key, pristine, tree_hash, id, by_e4afa9ec4f3b, by_a4bbf5ca6bd9, by_bbbaaf376694, by_f74836324937) FROM stdin;
4503599627370496	{"id":1,"name":"Élan","at":"2027-01-02T09:30:00.25+01:00","parts":[],"rank":0}	1	4	0	\N	\N	0	\\x22813100	\\x40656c616e00	\\x21	\\x300000000ee4ad3188323500	\\xde
4503599627370498	{"id":3,"name":"deleted","parts":[],"rank":2}	1	6	0	\N	\N	0	\\x22813300	\\x4064656c6574656400	\\x22813200	\\xff	\\xdd7ecdff
4503599627370499	{"id":4,"name":"قَلَمٌ","price":0.10,"parts":[],"rank":3}	1	7	0	\N	\N	0	\\x22813400	\\x40d982d98ed984d98ed985d98c00	\\x22813300	\\xff	\\xdd7eccff
4503599627370500	{"id":5,"name":"own","parts":[],"rank":4}	1	14	2	\N	\N	0	\\x22813500	\\x406f776e00	\\x22813400	\\xff	\\xdd7ecbff
\.
COPY public.records_parts_0da3dc6299b8dc81 (key, body, parent, changed, origin, seed_key, pristine, tree_hash, id) FROM stdin;
268500992	{"id":"A"}	268500992	0	1	\N	\N	0	\\x4061004100
\.
COPY public.records_staff_7eba5a8ac324d8e0 (key, body, parent, changed, origin, seed_key, pristine, tree_hash, id) FROM stdin;
268500992	{"id":"Bœuf","salary":9007199254740993}	0	0	1	\N	\N	0	\\x4062c59375660042c593756600
268566528	{"id":"ﾒﾛﾝ","salary":3}	0	13	1	\N	{"id":"ﾒﾛﾝ","salary":2}	0	\\x40efbe92efbe9befbe9d0000
\.
COPY public.records_things_77be9863bd58b7d4 (key, body, parent, changed, origin, seed_key, pristine, tree_hash, id, by_e4afa9ec4f3b, by_a4bbf5ca6bd9, by_bbbaaf376694, by_f74836324937) FROM stdin;
268697600	{"id":4,"name":"قَلَمٌ","price":0.10,"parts":[],"rank":3}	0	0	7	"k"	\N	3484093729459441265	\\x22813400	\\x40d982d98ed984d98ed985d98c00	\\x22813300	\\xff	\\xdd7eccff
268566528	{"id":2,"name":"edited","v":2,"parts":[],"rank":1}	0	9	7	\N	{"id":2,"name":"edited","v":1,"parts":[],"rank":1}	-3429563254193520305	\\x22813200	\\x4065646974656400	\\x22813100	\\xff	\\xdd7eceff
268500992	{"id":1,"name":"Élan","at":"2027-01-02T09:30:00.25+01:00","parts":[],"rank":0}	0	11	7	\N	\N	8660502120037331019	\\x22813100	\\x40656c616e00	\\x21	\\x300000000ee4ad3188323500	\\xde
4503599627370496	{"id":5,"name":"created","at":"2027-01-02T04:30:00Z","sharedWith":{"a@example.com":true},"parts":[],"rank":4}	0	12	2	\N	\N	0	\\x22813500	\\x406372656174656400	\\x22813400	\\x300000000ee4acf94800	\\xdd7ecbff
\.
COPY public.seedbed_answers (owner, key, request, given, status, headers, body) FROM stdin;
\.
COPY public.seedbed_catalog (body) FROM stdin;
{"version":3,"bundled":false,"writable":true,"collections":{"things":{"schema":{"match":["name"],"sort":"-rank","additionalProperties":true,"fields":{"name":{"type":"string","unique":true},"rank":{"type":"integer","fill":"last"},"at":{"type":"timestamp","indexed":true},"reminders":{"type":"array","items":"timestamp"}},"children":{"parts":{"fields":{"id":"string","due":"timestamp"}}}},"shapes":[[[0,null,0,0],[1,"v",4,4],[1,"price",8,8],[1,"id",4,0],[1,"sharedWith",128,0],[2,"a@example.com",2,0]],[[0,null,0,0]]],"access":{"readOnly":false,"private":false,"personal":true},"seeds":"4eeb4416369f702cda19566ca92d27fb8e6ce432936377b0c7a7f56d005d0aa7","copies":true},"staff":{"schema":{},"shapes":[[[0,null,0,0],[1,"id",16,16],[1,"salary",4,4]]],"access":{"readOnly":false,"private":true,"personal":false},"seeds":"690b468390990bc6f17f3ce7ed3a7d3cb7120bb8ba53462a6049e56f0a96adcc","copies":false}},"editions":["4b22d282d3759f05"],"served":["things","staff","places"]}
\.
COPY public.seedbed_epochs (first_change, mark) FROM stdin;
1	1745623934698619621
\.
COPY public.seedbed_people (owner, identity) FROM stdin;
1	\\x03e9eab2eb2a53c5bfd929b370cae2f170e00250429bc700ef990de40f0397b3
\.
COPY public.seedbed_store (format, revision, clock) FROM stdin;
1	4335312496716772133	15
\.
COPY public.seedbed_tallies (owner, level, records, bytes, next_id, last_id, born, version) FROM stdin;
1	own_parts_775d13368f7777b9	2	20	1	9223372036854775807	0	0
0	records_parts_0da3dc6299b8dc81	1	10	1	9223372036854775807	0	0
0	records_things_77be9863bd58b7d4	4	301	6	5	1	12
0	records_staff_7eba5a8ac324d8e0	2	69	1	9223372036854775807	2	13
1	own_things_372c62471479b515	4	228	6	5	8	15
\.
COPY public.seedbed_tombstones (level, parent, changed, id, key, origin, seed_key, pristine) FROM stdin;
records_things_77be9863bd58b7d4	0	10	3	268632064	7	\N	{"id":3,"name":"deleted","parts":[],"rank":2}
records_parts_0da3dc6299b8dc81	268500992	11	\N	268566528	1	\N	{"id":"b"}
own_things_372c62471479b515	1	15	2	4503599627370497	0	\N	\N
\.
ALTER TABLE ONLY public.own_parts_775d13368f7777b9
    ADD CONSTRAINT own_parts_775d13368f7777b9_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.own_things_372c62471479b515
    ADD CONSTRAINT own_things_372c62471479b515_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.records_parts_0da3dc6299b8dc81
    ADD CONSTRAINT records_parts_0da3dc6299b8dc81_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.records_staff_7eba5a8ac324d8e0
    ADD CONSTRAINT records_staff_7eba5a8ac324d8e0_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.records_things_77be9863bd58b7d4
    ADD CONSTRAINT records_things_77be9863bd58b7d4_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.seedbed_answers
    ADD CONSTRAINT seedbed_answers_pkey PRIMARY KEY (owner, key);
ALTER TABLE ONLY public.seedbed_epochs
    ADD CONSTRAINT seedbed_epochs_pkey PRIMARY KEY (first_change);
ALTER TABLE ONLY public.seedbed_people
    ADD CONSTRAINT seedbed_people_identity_key UNIQUE (identity);
ALTER TABLE ONLY public.seedbed_people
    ADD CONSTRAINT seedbed_people_pkey PRIMARY KEY (owner);
ALTER TABLE ONLY public.seedbed_tallies
    ADD CONSTRAINT seedbed_tallies_pkey PRIMARY KEY (owner, level);
CREATE UNIQUE INDEX own_parts_775d13368f7777b9_id ON public.own_parts_775d13368f7777b9 USING btree (parent, id) WHERE (length(id) <= 2000);
CREATE UNIQUE INDEX own_parts_775d13368f7777b9_id_long ON public.own_parts_775d13368f7777b9 USING btree (parent, sha256(id)) WHERE (length(id) > 2000);
CREATE INDEX own_parts_775d13368f7777b9_parent ON public.own_parts_775d13368f7777b9 USING btree (parent, key);
CREATE INDEX own_things_372c62471479b515_by_a4bbf5ca6bd9 ON public.own_things_372c62471479b515 USING btree (parent, by_a4bbf5ca6bd9, key) WHERE (length(by_a4bbf5ca6bd9) <= 2000);
CREATE INDEX own_things_372c62471479b515_by_a4bbf5ca6bd9_long ON public.own_things_372c62471479b515 USING btree (parent, sha256(by_a4bbf5ca6bd9)) WHERE (length(by_a4bbf5ca6bd9) > 2000);
CREATE INDEX own_things_372c62471479b515_by_bbbaaf376694 ON public.own_things_372c62471479b515 USING btree (parent, by_bbbaaf376694, key) WHERE (length(by_bbbaaf376694) <= 2000);
CREATE INDEX own_things_372c62471479b515_by_bbbaaf376694_long ON public.own_things_372c62471479b515 USING btree (parent, sha256(by_bbbaaf376694)) WHERE (length(by_bbbaaf376694) > 2000);
CREATE INDEX own_things_372c62471479b515_by_e4afa9ec4f3b ON public.own_things_372c62471479b515 USING btree (parent, by_e4afa9ec4f3b, key) WHERE (length(by_e4afa9ec4f3b) <= 2000);
CREATE INDEX own_things_372c62471479b515_by_e4afa9ec4f3b_long ON public.own_things_372c62471479b515 USING btree (parent, sha256(by_e4afa9ec4f3b)) WHERE (length(by_e4afa9ec4f3b) > 2000);
CREATE INDEX own_things_372c62471479b515_by_f74836324937 ON public.own_things_372c62471479b515 USING btree (parent, by_f74836324937, key) WHERE (length(by_f74836324937) <= 2000);
CREATE INDEX own_things_372c62471479b515_by_f74836324937_long ON public.own_things_372c62471479b515 USING btree (parent, sha256(by_f74836324937)) WHERE (length(by_f74836324937) > 2000);
CREATE INDEX own_things_372c62471479b515_changed ON public.own_things_372c62471479b515 USING btree (parent, changed) WHERE (changed > 0);
CREATE UNIQUE INDEX own_things_372c62471479b515_id ON public.own_things_372c62471479b515 USING btree (parent, id) WHERE (length(id) <= 2000);
CREATE UNIQUE INDEX own_things_372c62471479b515_id_long ON public.own_things_372c62471479b515 USING btree (parent, sha256(id)) WHERE (length(id) > 2000);
CREATE INDEX own_things_372c62471479b515_parent ON public.own_things_372c62471479b515 USING btree (parent, key);
CREATE UNIQUE INDEX records_parts_0da3dc6299b8dc81_id ON public.records_parts_0da3dc6299b8dc81 USING btree (parent, id) WHERE (length(id) <= 2000);
CREATE UNIQUE INDEX records_parts_0da3dc6299b8dc81_id_long ON public.records_parts_0da3dc6299b8dc81 USING btree (parent, sha256(id)) WHERE (length(id) > 2000);
CREATE INDEX records_parts_0da3dc6299b8dc81_parent ON public.records_parts_0da3dc6299b8dc81 USING btree (parent, key);
CREATE INDEX records_staff_7eba5a8ac324d8e0_changed ON public.records_staff_7eba5a8ac324d8e0 USING btree (parent, changed) WHERE (changed > 0);
CREATE UNIQUE INDEX records_staff_7eba5a8ac324d8e0_id ON public.records_staff_7eba5a8ac324d8e0 USING btree (parent, id) WHERE (length(id) <= 2000);
CREATE UNIQUE INDEX records_staff_7eba5a8ac324d8e0_id_long ON public.records_staff_7eba5a8ac324d8e0 USING btree (parent, sha256(id)) WHERE (length(id) > 2000);
CREATE INDEX records_things_77be9863bd58b7d4_by_a4bbf5ca6bd9 ON public.records_things_77be9863bd58b7d4 USING btree (parent, by_a4bbf5ca6bd9, key) WHERE (length(by_a4bbf5ca6bd9) <= 2000);
CREATE INDEX records_things_77be9863bd58b7d4_by_a4bbf5ca6bd9_long ON public.records_things_77be9863bd58b7d4 USING btree (parent, sha256(by_a4bbf5ca6bd9)) WHERE (length(by_a4bbf5ca6bd9) > 2000);
CREATE INDEX records_things_77be9863bd58b7d4_by_bbbaaf376694 ON public.records_things_77be9863bd58b7d4 USING btree (parent, by_bbbaaf376694, key) WHERE (length(by_bbbaaf376694) <= 2000);
CREATE INDEX records_things_77be9863bd58b7d4_by_bbbaaf376694_long ON public.records_things_77be9863bd58b7d4 USING btree (parent, sha256(by_bbbaaf376694)) WHERE (length(by_bbbaaf376694) > 2000);
CREATE INDEX records_things_77be9863bd58b7d4_by_e4afa9ec4f3b ON public.records_things_77be9863bd58b7d4 USING btree (parent, by_e4afa9ec4f3b, key) WHERE (length(by_e4afa9ec4f3b) <= 2000);
CREATE INDEX records_things_77be9863bd58b7d4_by_e4afa9ec4f3b_long ON public.records_things_77be9863bd58b7d4 USING btree (parent, sha256(by_e4afa9ec4f3b)) WHERE (length(by_e4afa9ec4f3b) > 2000);
CREATE INDEX records_things_77be9863bd58b7d4_by_f74836324937 ON public.records_things_77be9863bd58b7d4 USING btree (parent, by_f74836324937, key) WHERE (length(by_f74836324937) <= 2000);
CREATE INDEX records_things_77be9863bd58b7d4_by_f74836324937_long ON public.records_things_77be9863bd58b7d4 USING btree (parent, sha256(by_f74836324937)) WHERE (length(by_f74836324937) > 2000);
CREATE INDEX records_things_77be9863bd58b7d4_changed ON public.records_things_77be9863bd58b7d4 USING btree (parent, changed) WHERE (changed > 0);
CREATE UNIQUE INDEX records_things_77be9863bd58b7d4_id ON public.records_things_77be9863bd58b7d4 USING btree (parent, id) WHERE (length(id) <= 2000);
CREATE UNIQUE INDEX records_things_77be9863bd58b7d4_id_long ON public.records_things_77be9863bd58b7d4 USING btree (parent, sha256(id)) WHERE (length(id) > 2000);
CREATE INDEX seedbed_answers_age ON public.seedbed_answers USING btree (given);
CREATE INDEX seedbed_tombstones_order ON public.seedbed_tombstones USING btree (level, parent, changed);
CREATE INDEX seedbed_tombstones_place ON public.seedbed_tombstones USING btree (level, parent, key);
