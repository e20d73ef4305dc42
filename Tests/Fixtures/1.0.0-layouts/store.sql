-- A store that 1.0.0 seeded from files that are read differently now. It must keep opening, so never make it again.
PRAGMA application_id = 1397048644;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE seedbed_store (format BIGINT NOT NULL, revision BIGINT NOT NULL, clock BIGINT NOT NULL);
INSERT INTO seedbed_store VALUES(1,-5545594398051454592,3);
CREATE TABLE seedbed_catalog (body TEXT NOT NULL);
INSERT INTO seedbed_catalog VALUES('{"version":0,"bundled":false,"writable":true,"collections":{"notes":{"schema":{},"shapes":[[[0,null,0,0],[1,"text",16,16]]],"access":{"readOnly":false,"private":false,"personal":false},"seeds":"2eda6794d65dfb385119b641e47897f2974d8947ef859505df1d39d13125d19a","copies":false},"lamps":{"schema":{},"shapes":[[[0,null,0,0],[1,"id",16,16],[1,"items",64,64],[2,null,128,128],[3,"name",16,16]]],"access":{"readOnly":false,"private":false,"personal":false},"seeds":"a06b67e9899c4e5a501ba2c8be7635be4b6f810787e62b9dccd6396e6713f984","copies":false},"units":{"schema":{},"shapes":[[[0,null,0,0],[1,"kg",16,16],[1,"m",16,16],[1,"s",16,16],[1,"A",16,16],[1,"K",16,16]]],"access":{"readOnly":false,"private":false,"personal":false},"seeds":"b2ef4868b493464bf3b90cd4643402c5be78ec5275b4a549953eae33a158c293","copies":false}},"editions":[],"served":["notes","lamps","units"]}');
CREATE TABLE seedbed_epochs (first_change INTEGER PRIMARY KEY, mark BIGINT NOT NULL);
INSERT INTO seedbed_epochs VALUES(1,6818980856281453669);
CREATE TABLE seedbed_tallies (owner BIGINT, level TEXT, records BIGINT, bytes BIGINT, next_id BIGINT,
last_id BIGINT, born BIGINT, version BIGINT, PRIMARY KEY (owner, level));
INSERT INTO seedbed_tallies VALUES(0,'records_lamps_1e21c33567da8252',1,38,1,9223372036854775807,2,2);
INSERT INTO seedbed_tallies VALUES(0,'records_notes_1a80426cc8767f1d',1,19,2,1,1,1);
INSERT INTO seedbed_tallies VALUES(0,'records_units_6389023d70368929',1,75,2,1,3,3);
CREATE TABLE seedbed_tombstones (level TEXT NOT NULL, parent BIGINT NOT NULL, changed BIGINT NOT NULL,
id TEXT, key BIGINT NOT NULL, origin BIGINT NOT NULL, seed_key TEXT, pristine TEXT);
CREATE TABLE seedbed_people (owner INTEGER PRIMARY KEY, identity BLOB NOT NULL UNIQUE);
CREATE TABLE seedbed_answers (owner BIGINT, key BLOB, request BLOB, given BIGINT, status BIGINT,
headers BLOB, body BLOB, PRIMARY KEY (owner, key));
CREATE TABLE IF NOT EXISTS "records_notes_1a80426cc8767f1d" (key INTEGER PRIMARY KEY, body TEXT, parent BIGINT, changed BIGINT,
origin BIGINT, seed_key TEXT, pristine TEXT, tree_hash BIGINT, "id" BLOB);
INSERT INTO records_notes_1a80426cc8767f1d VALUES(268500992,'{"id":1,"text":"a"}',0,0,3,NULL,NULL,0,X'22813100');
CREATE TABLE IF NOT EXISTS "records_lamps_1e21c33567da8252" (key INTEGER PRIMARY KEY, body TEXT, parent BIGINT, changed BIGINT,
origin BIGINT, seed_key TEXT, pristine TEXT, tree_hash BIGINT, "id" BLOB);
INSERT INTO records_lamps_1e21c33567da8252 VALUES(268500992,'{"id":"data","items":[{"name":"Oak"}]}',0,0,1,NULL,NULL,0,X'40646174610000');
CREATE TABLE IF NOT EXISTS "records_units_6389023d70368929" (key INTEGER PRIMARY KEY, body TEXT, parent BIGINT, changed BIGINT,
origin BIGINT, seed_key TEXT, pristine TEXT, tree_hash BIGINT, "id" BLOB);
INSERT INTO records_units_6389023d70368929 VALUES(268500992,'{"id":1,"kg":"kilogram","m":"metre","s":"second","A":"ampere","K":"kelvin"}',0,0,3,NULL,NULL,0,X'22813100');
CREATE INDEX seedbed_tombstones_order ON seedbed_tombstones (level, parent, changed);
CREATE INDEX seedbed_tombstones_place ON seedbed_tombstones (level, parent, key);
CREATE INDEX seedbed_answers_age ON seedbed_answers (given);
CREATE INDEX "records_notes_1a80426cc8767f1d_changed" ON "records_notes_1a80426cc8767f1d" (parent, changed) WHERE changed > 0;
CREATE UNIQUE INDEX "records_notes_1a80426cc8767f1d_id" ON "records_notes_1a80426cc8767f1d" (parent, "id");
CREATE INDEX "records_lamps_1e21c33567da8252_changed" ON "records_lamps_1e21c33567da8252" (parent, changed) WHERE changed > 0;
CREATE UNIQUE INDEX "records_lamps_1e21c33567da8252_id" ON "records_lamps_1e21c33567da8252" (parent, "id");
CREATE INDEX "records_units_6389023d70368929_changed" ON "records_units_6389023d70368929" (parent, changed) WHERE changed > 0;
CREATE UNIQUE INDEX "records_units_6389023d70368929_id" ON "records_units_6389023d70368929" (parent, "id");
COMMIT;
