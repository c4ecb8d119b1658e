-- A ledger as format 0001 wrote it. Every later release must open it, so it is never edited.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE entries (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	receipt TEXT NOT NULL,
	principal TEXT NOT NULL,
	scope TEXT NOT NULL,
	kind TEXT NOT NULL,
	status TEXT NOT NULL,
	hash TEXT NOT NULL,
	at DOUBLE NOT NULL,
	tool TEXT,
	ref TEXT,
	action TEXT,
	"key" TEXT,
	data TEXT NOT NULL
);
INSERT INTO "entries" VALUES(1,'r6b2f8438412bec06c0511ba0','local','a','message','user','f65232377b7e4abc6c72cba4669dc4ade5129d4031c097d5b8fe9ea0081e4cb3',1.79827615260602068905e+09,NULL,NULL,NULL,NULL,'{"text": "茶壶还有货吗？"}');
INSERT INTO "entries" VALUES(2,'r6b2f843887d6719589d8161d','local','a','call','sent','7f29c6193d393f4cd08816bbbff1858c721a250792bc6dd6397678f6fbac3edb',1.79827615274182343483e+09,'stock',NULL,NULL,NULL,'{"arguments": {"item": "茶壶"}}');
INSERT INTO "entries" VALUES(3,'r6b2f84381d03b55da758c607','local','a','decision','allow','b8680a4cceb63d060de733239615a2550b037c8745204ed87e4f65702fa71d67',1.79827615274232411384e+09,'stock','r6b2f843887d6719589d8161d',NULL,NULL,'{"enforced": true}');
INSERT INTO "entries" VALUES(4,'r6b2f84385d4f52e625e48acc','local','a','result','ok','67c0876d987006826efd6342a24f27dac9cd1c9c80aed822a947fe7451c333e8',1.79827615274654865266e+09,'stock','r6b2f843887d6719589d8161d',NULL,NULL,'{"text": "库存 7 件"}');
INSERT INTO "entries" VALUES(5,'r6b2f84388c20233e558b56b5','local','a','call','sent','65af5d303e12d2c2aacfe5d8647470a953e4d71bf12b02c667b3c658ef0565c1',1.79827615277707219122e+09,'pay',NULL,'ec607aaf11efe45e267cfbc2410edf26055107364a2709557bcac28b2d178790','f733975300ad442c545486e613e478205c8367eacfcb05dcc13736e76bf5851d','{"arguments": {"amount": 1, "key": "k1"}, "effect": "write"}');
INSERT INTO "entries" VALUES(6,'r6b2f8438a8b64df15ba68e08','local','a','decision','allow','b8680a4cceb63d060de733239615a2550b037c8745204ed87e4f65702fa71d67',1.79827615277893376353e+09,'pay','r6b2f84388c20233e558b56b5',NULL,NULL,'{"enforced": true}');
INSERT INTO "entries" VALUES(7,'r6b2f84388f3bf1837baf0b6a','local','a','result','ok','2afb7cbb339b48c30ff38aef7e39ff5c22adc961eab47f2114f00135574dec50',1.79827615279481315617e+09,'pay','r6b2f84388c20233e558b56b5','ec607aaf11efe45e267cfbc2410edf26055107364a2709557bcac28b2d178790','f733975300ad442c545486e613e478205c8367eacfcb05dcc13736e76bf5851d','{"text": "done"}');
INSERT INTO "entries" VALUES(8,'r6b2f84387656be0139a11fe5','local','a','call','sent','6eeba58c1fdab243e88c949401781567c213a491670761b43b4d00172217b65b',1.79827615279789447782e+09,'pay',NULL,'da9b11b7efc54c7547b651d475c9f53385216ecc51a8d67ba914f072601b8c5f','48c2a5a3e0ac3ad3ca28f9fd78d6b1113ca3d740255820830e5e183d3544fe02','{"arguments": {"amount": 2, "key": "k2"}, "effect": "write"}');
INSERT INTO "entries" VALUES(9,'r6b2f84388eedf3d175d97996','local','a','decision','allow','b8680a4cceb63d060de733239615a2550b037c8745204ed87e4f65702fa71d67',1.79827615279825949673e+09,'pay','r6b2f84387656be0139a11fe5',NULL,NULL,'{"enforced": true}');
INSERT INTO "entries" VALUES(10,'r6b2f8438fbdada05705ced18','local','a','result','unknown','ac1c15a31f05d8ab454f81319e280ee9f90decbecb234ac7376ff78f9ea5ea06',1.79827615279898524289e+09,'pay','r6b2f84387656be0139a11fe5','da9b11b7efc54c7547b651d475c9f53385216ecc51a8d67ba914f072601b8c5f','48c2a5a3e0ac3ad3ca28f9fd78d6b1113ca3d740255820830e5e183d3544fe02','{"text": "The outcome of this call is UNKNOWN: it timed out. It may have taken effect, so find out before you repeat it.", "is_error": true, "lost": true}');
INSERT INTO "entries" VALUES(11,'r6b2f8438f92a4ec2bedaa4f4','local','a','call','held','04488ce48d812ab475d536f29683436b20219a6e5b53f06dd95e46c70e4bf0d3',1.79827615280100393292e+09,'refund',NULL,NULL,NULL,'{"arguments": {"order": 1}, "effect": "write", "needs_approval": true}');
INSERT INTO "entries" VALUES(12,'r6b2f843869cfa45a157d1722','local','a','approval','requested','04488ce48d812ab475d536f29683436b20219a6e5b53f06dd95e46c70e4bf0d3',1.79827615280118203165e+09,'refund','r6b2f8438f92a4ec2bedaa4f4','e2a66a8cf3e14f28aeb0f84dc205885c68784da2ae3632699e667ab9e800da0a',NULL,'{"arguments": {"order": 1}, "reason": "refund needs a person''s approval", "expires": 1798277052.801004}');
INSERT INTO "entries" VALUES(13,'r6b2f8438168cd4d457f6271d','local','a','decision','escalate','8c21f6ef70c9bcb4a78f7a3ef5dbb3275c7f11bc8f2005f83e58bdb12be4bad5',1.79827615280131244664e+09,'refund','r6b2f8438f92a4ec2bedaa4f4',NULL,NULL,'{"rule": "approval", "reason": "refund needs a person''s approval", "suggestion": "Ask the user to approve this exact call.", "approval": "r6b2f843869cfa45a157d1722", "enforced": true}');
INSERT INTO "entries" VALUES(14,'r6b2f8438e0439c67b7d6eb12','local','a','approval','approved','04488ce48d812ab475d536f29683436b20219a6e5b53f06dd95e46c70e4bf0d3',1.79827615280314326287e+09,'refund','r6b2f843869cfa45a157d1722','e2a66a8cf3e14f28aeb0f84dc205885c68784da2ae3632699e667ab9e800da0a',NULL,'{"by": "me", "expires": 1798277052.8031309}');
INSERT INTO "entries" VALUES(15,'r6b2f84384d6e6f4ef69958ef','local','a','call','sent','04488ce48d812ab475d536f29683436b20219a6e5b53f06dd95e46c70e4bf0d3',1.79827615280452680589e+09,'refund',NULL,'e2a66a8cf3e14f28aeb0f84dc205885c68784da2ae3632699e667ab9e800da0a',NULL,'{"arguments": {"order": 1}, "effect": "write", "needs_approval": true}');
INSERT INTO "entries" VALUES(16,'r6b2f8438fb5163c7f3b83bbf','local','a','approval','used','04488ce48d812ab475d536f29683436b20219a6e5b53f06dd95e46c70e4bf0d3',1.79827615280471825604e+09,'refund','r6b2f843869cfa45a157d1722','e2a66a8cf3e14f28aeb0f84dc205885c68784da2ae3632699e667ab9e800da0a',NULL,'{"call": "r6b2f84384d6e6f4ef69958ef"}');
INSERT INTO "entries" VALUES(17,'r6b2f8438f89f0f942ef9ba9b','local','a','decision','allow','8c21f6ef70c9bcb4a78f7a3ef5dbb3275c7f11bc8f2005f83e58bdb12be4bad5',1.79827615280481934549e+09,'refund','r6b2f84384d6e6f4ef69958ef',NULL,NULL,'{"rule": "approval", "reason": "refund needs a person''s approval", "suggestion": "Ask the user to approve this exact call.", "approval": "r6b2f843869cfa45a157d1722", "enforced": true}');
INSERT INTO "entries" VALUES(18,'r6b2f84381e3eb947c18fa040','local','a','result','ok','2afb7cbb339b48c30ff38aef7e39ff5c22adc961eab47f2114f00135574dec50',1.79827615280564069751e+09,'refund','r6b2f84384d6e6f4ef69958ef','e2a66a8cf3e14f28aeb0f84dc205885c68784da2ae3632699e667ab9e800da0a',NULL,'{"text": "done"}');
CREATE UNIQUE INDEX entries_by_receipt ON entries (receipt);
CREATE INDEX entries_by_scope ON entries (principal, scope, kind, seq);
CREATE INDEX entries_by_kind ON entries (kind, status, seq);
CREATE INDEX entries_by_ref ON entries (ref, seq) WHERE "ref" IS NOT NULL;
CREATE INDEX entries_by_action ON entries (action, seq) WHERE "action" IS NOT NULL;
CREATE INDEX entries_by_key ON entries ("key", seq) WHERE "key" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('entries',18);
COMMIT;
