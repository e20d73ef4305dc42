-- A store that 1.0.0 seeded, whose keys are folded by its rules. It must keep opening, so never make it again.
PRAGMA application_id = 1397048644;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE seedbed_store (format BIGINT NOT NULL, revision BIGINT NOT NULL, clock BIGINT NOT NULL);
INSERT INTO seedbed_store VALUES(1,-6416960309989473577,1);
CREATE TABLE seedbed_catalog (body TEXT NOT NULL);
INSERT INTO seedbed_catalog VALUES('{"version":0,"bundled":false,"writable":true,"collections":{"things":{"schema":{"fields":{"name":{"type":"string","unique":true}},"children":{"parts":{}}},"shapes":[[[0,null,0,0],[1,"id",16,16]],[[0,null,0,0],[1,"id",16,16]]],"access":{"readOnly":false,"private":false,"personal":false},"seeds":"ec8bd4b02de5cc3bb693210eaa2b4bddf2d4febc6a14f0060b73f380297d82b5","copies":false}},"editions":[],"served":["things"]}');
CREATE TABLE seedbed_epochs (first_change INTEGER PRIMARY KEY, mark BIGINT NOT NULL);
INSERT INTO seedbed_epochs VALUES(1,2767033756789365920);
CREATE TABLE seedbed_tallies (owner BIGINT, level TEXT, records BIGINT, bytes BIGINT, next_id BIGINT,
last_id BIGINT, born BIGINT, version BIGINT, PRIMARY KEY (owner, level));
INSERT INTO seedbed_tallies VALUES(0,'records_parts_0da3dc6299b8dc81',8,136,1,9223372036854775807,0,0);
INSERT INTO seedbed_tallies VALUES(0,'records_things_77be9863bd58b7d4',8,368,1,9223372036854775807,1,1);
CREATE TABLE seedbed_tombstones (level TEXT NOT NULL, parent BIGINT NOT NULL, changed BIGINT NOT NULL,
id TEXT, key BIGINT NOT NULL, origin BIGINT NOT NULL, seed_key TEXT, pristine TEXT);
CREATE TABLE seedbed_people (owner INTEGER PRIMARY KEY, identity BLOB NOT NULL UNIQUE);
CREATE TABLE seedbed_answers (owner BIGINT, key BLOB, request BLOB, given BIGINT, status BIGINT,
headers BLOB, body BLOB, PRIMARY KEY (owner, key));
CREATE TABLE IF NOT EXISTS "records_things_77be9863bd58b7d4" (key INTEGER PRIMARY KEY, body TEXT, parent BIGINT, changed BIGINT,
origin BIGINT, seed_key TEXT, pristine TEXT, tree_hash BIGINT, "id" BLOB, "by_e4afa9ec4f3b" BLOB);
INSERT INTO records_things_77be9863bd58b7d4 VALUES(268500992,'{"id":"Ærø","name":"Ærø","parts":[]}',0,0,1,NULL,NULL,2423645655626866229,X'40c3a6726f00c38672c3b800',X'40c3a6726f00');
INSERT INTO records_things_77be9863bd58b7d4 VALUES(268566528,'{"id":"Bœuf","name":"Bœuf","parts":[]}',0,0,1,NULL,NULL,-7754646888497313265,X'4062c59375660042c593756600',X'4062c593756600');
INSERT INTO records_things_77be9863bd58b7d4 VALUES(268632064,'{"id":"ドイツ","name":"ドイツ","parts":[]}',0,0,1,NULL,NULL,2877879744354085731,X'40e38389e382a4e383840000',X'40e38389e382a4e3838400');
INSERT INTO records_things_77be9863bd58b7d4 VALUES(268697600,'{"id":"ﾒﾛﾝ","name":"ﾒﾛﾝ","parts":[]}',0,0,1,NULL,NULL,-6013676300247440449,X'40efbe92efbe9befbe9d0000',X'40efbe92efbe9befbe9d00');
INSERT INTO records_things_77be9863bd58b7d4 VALUES(268763136,'{"id":"قَلَمٌ","name":"قَلَمٌ","parts":[]}',0,0,1,NULL,NULL,-1173780940386131584,X'40d982d98ed984d98ed985d98c0000',X'40d982d98ed984d98ed985d98c00');
INSERT INTO records_things_77be9863bd58b7d4 VALUES(268828672,'{"id":"ألمانيا","name":"ألمانيا","parts":[]}',0,0,1,NULL,NULL,1008013362752076025,X'40d8a3d984d985d8a7d986d98ad8a70000',X'40d8a3d984d985d8a7d986d98ad8a700');
INSERT INTO records_things_77be9863bd58b7d4 VALUES(268894208,'{"id":"Élan","name":"Élan","parts":[]}',0,0,1,NULL,NULL,-9134848323060497900,X'40656c616e00c3896c616e00',X'40656c616e00');
INSERT INTO records_things_77be9863bd58b7d4 VALUES(268959744,'{"id":"plain","name":"plain","parts":[]}',0,0,1,NULL,NULL,-5255778990451571059,X'40706c61696e0000',X'40706c61696e00');
CREATE TABLE IF NOT EXISTS "records_parts_0da3dc6299b8dc81" (key INTEGER PRIMARY KEY, body TEXT, parent BIGINT, changed BIGINT,
origin BIGINT, seed_key TEXT, pristine TEXT, tree_hash BIGINT, "id" BLOB);
INSERT INTO records_parts_0da3dc6299b8dc81 VALUES(268500992,'{"id":"Ærø"}',268500992,0,1,NULL,NULL,0,X'40c3a6726f00c38672c3b800');
INSERT INTO records_parts_0da3dc6299b8dc81 VALUES(268566528,'{"id":"Bœuf"}',268566528,0,1,NULL,NULL,0,X'4062c59375660042c593756600');
INSERT INTO records_parts_0da3dc6299b8dc81 VALUES(268632064,'{"id":"ドイツ"}',268632064,0,1,NULL,NULL,0,X'40e38389e382a4e383840000');
INSERT INTO records_parts_0da3dc6299b8dc81 VALUES(268697600,'{"id":"ﾒﾛﾝ"}',268697600,0,1,NULL,NULL,0,X'40efbe92efbe9befbe9d0000');
INSERT INTO records_parts_0da3dc6299b8dc81 VALUES(268763136,'{"id":"قَلَمٌ"}',268763136,0,1,NULL,NULL,0,X'40d982d98ed984d98ed985d98c0000');
INSERT INTO records_parts_0da3dc6299b8dc81 VALUES(268828672,'{"id":"ألمانيا"}',268828672,0,1,NULL,NULL,0,X'40d8a3d984d985d8a7d986d98ad8a70000');
INSERT INTO records_parts_0da3dc6299b8dc81 VALUES(268894208,'{"id":"Élan"}',268894208,0,1,NULL,NULL,0,X'40656c616e00c3896c616e00');
INSERT INTO records_parts_0da3dc6299b8dc81 VALUES(268959744,'{"id":"plain"}',268959744,0,1,NULL,NULL,0,X'40706c61696e0000');
CREATE INDEX seedbed_tombstones_order ON seedbed_tombstones (level, parent, changed);
CREATE INDEX seedbed_tombstones_place ON seedbed_tombstones (level, parent, key);
CREATE INDEX seedbed_answers_age ON seedbed_answers (given);
CREATE INDEX "records_things_77be9863bd58b7d4_changed" ON "records_things_77be9863bd58b7d4" (parent, changed) WHERE changed > 0;
CREATE UNIQUE INDEX "records_parts_0da3dc6299b8dc81_id" ON "records_parts_0da3dc6299b8dc81" (parent, "id");
CREATE INDEX "records_parts_0da3dc6299b8dc81_parent" ON "records_parts_0da3dc6299b8dc81" (parent);
CREATE UNIQUE INDEX "records_things_77be9863bd58b7d4_id" ON "records_things_77be9863bd58b7d4" (parent, "id");
CREATE INDEX "records_things_77be9863bd58b7d4_by_e4afa9ec4f3b" ON "records_things_77be9863bd58b7d4" (parent, "by_e4afa9ec4f3b");
COMMIT;
