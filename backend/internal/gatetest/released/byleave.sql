PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2027-01-06 07:03:39');
INSERT INTO goose_db_version VALUES(2,1,1,'2027-01-06 07:03:39');
INSERT INTO goose_db_version VALUES(3,2,1,'2027-01-06 07:03:39');
CREATE TABLE users (
    id              TEXT PRIMARY KEY,
    name            TEXT NOT NULL,
    -- Empty for the OS user's own account, and for a provider's.
    passphrase_hash TEXT NOT NULL,
    -- Set for a user of an OpenID provider, who is known by these two alone.
    issuer          TEXT NOT NULL,
    subject         TEXT NOT NULL,
    -- Where the user's next sign-in lands.
    organization_id TEXT NOT NULL REFERENCES organizations (id)
) STRICT;
INSERT INTO users VALUES('7b1dfd4f-0408-4242-a843-ca35f4cff97c','me','','','','0b4bdf28-1647-446a-ab8d-db9261ded144');
CREATE TABLE organizations (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    personal   INTEGER NOT NULL,
    -- The policy in force, and an administrator's next version of a joined one, as TOML.
    policy     TEXT NOT NULL,
    draft      TEXT NOT NULL,
    -- The rest is empty unless the policy comes from elsewhere, signed.
    address    TEXT NOT NULL,
    public_key TEXT NOT NULL,
    validator  TEXT NOT NULL,
    checked_at INTEGER NOT NULL,
    problem    TEXT NOT NULL
) STRICT;
INSERT INTO organizations VALUES('0b4bdf28-1647-446a-ab8d-db9261ded144','Personal',1,'','','','','',0,'');
CREATE TABLE connector_requests (
    id              TEXT PRIMARY KEY,
    organization_id TEXT NOT NULL REFERENCES organizations (id),
    sender          TEXT NOT NULL,
    text            TEXT NOT NULL
) STRICT;
CREATE TABLE memberships (
    user_id         TEXT NOT NULL REFERENCES users (id),
    organization_id TEXT NOT NULL REFERENCES organizations (id),
    role            TEXT NOT NULL CHECK (role IN ('administrator', 'member')),
    PRIMARY KEY (user_id, organization_id)
) STRICT;
INSERT INTO memberships VALUES('7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','administrator');
CREATE TABLE state (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    user_id     TEXT REFERENCES users (id),
    -- Each salt is joined with the machine's id to key digests.
    choice_salt BLOB NOT NULL,
    log_salt    BLOB NOT NULL,
    -- The port of the gateway's HTTP side, or 0 while it is off.
    http_port   INTEGER NOT NULL,
    -- The last row of the log that retention removed, that is indexed, and that is known to be on the disk.
    log_base_seq  INTEGER NOT NULL,
    log_base_hash BLOB NOT NULL,
    log_indexed   INTEGER NOT NULL,
    log_synced    INTEGER NOT NULL
) STRICT;
INSERT INTO state VALUES(1,'7b1dfd4f-0408-4242-a843-ca35f4cff97c',X'574f88dd580d49fa76df992e44c24536fd2559ba823b8afc0b97e48bcbfcee60',X'394c6108a94d88300999c1df07580096668b4a7e462c9b1cb651471ea58eb28e',0,0,X'',14,14);
CREATE TABLE choices (
    id              TEXT PRIMARY KEY,
    device          TEXT NOT NULL,
    user_id         TEXT NOT NULL,
    organization_id TEXT NOT NULL,
    project         TEXT NOT NULL,
    -- An action's kind, or 'pattern' for an Allow pattern, whose label is the pattern.
    kind            TEXT NOT NULL,
    digest          BLOB NOT NULL,
    label           TEXT NOT NULL,
    connector       TEXT NOT NULL,
    tool            TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    used_at         INTEGER NOT NULL,
    UNIQUE (device, user_id, organization_id, project, digest)
) STRICT;
INSERT INTO choices VALUES('577bea74-0674-4c33-a7d9-9dc4c61577af','0a8302454a21d971431ea2029e1f92deb93cc8716e43056f4df325f2f5f59c1c','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','/home/me/app','pattern',X'dc3ae2b831e88e77c766fc9ba853f410288ba15e98f131de869d13f626ff6d32','pytest *','','',1799219020102,0);
INSERT INTO choices VALUES('5f64d00a-dc7f-466e-b6a7-e2cef24f6cd8','0a8302454a21d971431ea2029e1f92deb93cc8716e43056f4df325f2f5f59c1c','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','command',X'03f853d1de9f74f3bc0ce5bc61f908340b7aaf36e665c8d02ec8ff604b347526','CI=1 cargo build --release','','',1799219020178,1799219020178);
INSERT INTO choices VALUES('f3fec201-a648-44bd-9162-2129e05f99e9','0a8302454a21d971431ea2029e1f92deb93cc8716e43056f4df325f2f5f59c1c','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','command',X'130499337878ad23bd870cbb75b994c13b2e07077a07677060ec6bcca920b48b','git push origin main','','',1799219020178,1799219020178);
INSERT INTO choices VALUES('1f2b8346-915a-4214-822c-4b344ad1d440','0a8302454a21d971431ea2029e1f92deb93cc8716e43056f4df325f2f5f59c1c','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','/home/me/app','command',X'e0d5242f3583c4621d16e6cb1bcba59c1f10938ce35ba8164d311c97679c7ef9','go test ./... 2>&1','','',1799219020215,1799219020215);
INSERT INTO choices VALUES('37d2a3fe-4299-4b39-91bb-d4c377f91322','0a8302454a21d971431ea2029e1f92deb93cc8716e43056f4df325f2f5f59c1c','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','fetch',X'cfdb255d7cd0c58f004bbc7bd5464e153f6a612b7c2dc74015c47a50921b061b','example.com','','',1799219020238,1799219020238);
INSERT INTO choices VALUES('45e0b1cb-45a2-4a4e-9d79-b44b17b19ec7','0a8302454a21d971431ea2029e1f92deb93cc8716e43056f4df325f2f5f59c1c','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','edit',X'8674fae4fa258a34c988aedd4ccf8df16ed989ac99bf47c856e3f1e797ae7f64','/home/me/app/notes.txt','','',1799219020276,1799219020276);
INSERT INTO choices VALUES('7b1a024d-b628-4278-85a5-864a50905cd0','0a8302454a21d971431ea2029e1f92deb93cc8716e43056f4df325f2f5f59c1c','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','tool',X'11b499103823d017d0f9f9660649110b920b5627f665f00d03a7bcab9005c925','claude:jira / create_issue','claude:jira','create_issue',1799219020311,1799219020311);
INSERT INTO choices VALUES('0d718ac4-f088-46a7-a4f1-9724ad5053d8','0a8302454a21d971431ea2029e1f92deb93cc8716e43056f4df325f2f5f59c1c','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','tool',X'f909714224441b0d9933ce2527e2d55a3aafff16dd0e09c5cd7c131e28372196','echo / create_item','echo','create_item',1799219024492,1799219024492);
CREATE TABLE rules (
    id              TEXT PRIMARY KEY,
    user_id         TEXT NOT NULL REFERENCES users (id),
    -- Empty for a rule that holds in all of the user's organizations.
    organization_id TEXT NOT NULL,
    source          TEXT NOT NULL,
    effect          TEXT NOT NULL CHECK (effect IN ('allow', 'ask', 'deny')),
    target          TEXT NOT NULL,
    pattern         TEXT NOT NULL,
    -- The agent that added the rule, or empty for the person.
    added_by        TEXT NOT NULL,
    UNIQUE (user_id, organization_id, source, target, pattern)
) STRICT;
INSERT INTO rules VALUES('e6410fa0-60f7-47e5-9146-c326994a85a6','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','owner','deny','tool','echo/delete_item','A shell');
INSERT INTO rules VALUES('c9133113-120b-48df-859b-a4bb77bd0824','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','owner','ask','tool','echo/get_echo','A shell');
CREATE TABLE connectors (
    id                TEXT PRIMARY KEY,
    owner_id          TEXT NOT NULL REFERENCES users (id),
    -- Empty for a connector of all the owner's organizations.
    organization_id   TEXT NOT NULL,
    name              TEXT NOT NULL,
    -- JSON, with secrets redacted. If there were any, the whole is in the vault.
    launch            TEXT NOT NULL,
    has_secrets       INTEGER NOT NULL,
    approve_read_only INTEGER NOT NULL,
    -- Whether its tools have been listed yet. The first list counts as reviewed.
    listed            INTEGER NOT NULL,
    -- Whether it is this user's copy of one that the organization provides.
    provided          INTEGER NOT NULL,
    UNIQUE (owner_id, organization_id, name, provided)
) STRICT;
INSERT INTO connectors VALUES('2c4c736d-d4a2-4d79-936e-d852346e0368','7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','echo','{"command":["echoserver"],"folder":"/home/me/app","found":"/usr/local/bin"}',0,0,1,0);
CREATE TABLE connector_tools (
    connector_id TEXT NOT NULL REFERENCES connectors (id) ON DELETE CASCADE,
    name         TEXT NOT NULL,
    -- The definition as the server last sent it, and as the owner last accepted it.
    definition   TEXT NOT NULL,
    accepted     TEXT NOT NULL,
    -- The strictest hints ever seen, as JSON.
    hints        TEXT NOT NULL,
    -- A tool that the server drops is kept, so that it cannot come back with a clean record.
    position     INTEGER NOT NULL,
    present      INTEGER NOT NULL,
    PRIMARY KEY (connector_id, name)
) STRICT;
INSERT INTO connector_tools VALUES('2c4c736d-d4a2-4d79-936e-d852346e0368','get_echo','{"name":"get_echo","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}',replace('\ninputSchema: {\n  "type": "object"\n}\n','\n',char(10)),'{"readOnlyHint":true}',0,1);
INSERT INTO connector_tools VALUES('2c4c736d-d4a2-4d79-936e-d852346e0368','create_item','{"name":"create_item","inputSchema":{"type":"object"}}',replace('\ninputSchema: {\n  "type": "object"\n}\n','\n',char(10)),'{}',1,1);
INSERT INTO connector_tools VALUES('2c4c736d-d4a2-4d79-936e-d852346e0368','delete_item','{"name":"delete_item","inputSchema":{"type":"object"}}',replace('\ninputSchema: {\n  "type": "object"\n}\n','\n',char(10)),'{}',2,1);
CREATE TABLE http_keys (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id),
    name       TEXT NOT NULL,
    hash       BLOB NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE TABLE log (
    seq             INTEGER PRIMARY KEY,
    id              TEXT NOT NULL,
    time            INTEGER NOT NULL,
    user_id         TEXT NOT NULL,
    organization_id TEXT NOT NULL,
    agent           TEXT NOT NULL,
    project         TEXT NOT NULL,
    kind            TEXT NOT NULL,
    connector       TEXT NOT NULL,
    summary         TEXT NOT NULL,
    detail          TEXT NOT NULL,
    digest          BLOB NOT NULL,
    class           TEXT NOT NULL,
    result          TEXT NOT NULL,
    line            INTEGER NOT NULL,
    reason          TEXT NOT NULL,
    decided_by      TEXT NOT NULL,
    answer          TEXT NOT NULL,
    waited          INTEGER NOT NULL,
    -- SHA-256 of the previous row's hash and the columns above.
    hash            BLOB NOT NULL
) STRICT;
INSERT INTO log VALUES(1,'c4f63eb8-bdbc-45f8-b3e5-229eebda3433',1799219020020,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','A shell','/home/me/app','connect','echo','add connector echo: echoserver','add connector echo: echoserver',X'76fd1be08d062244535d0b67598c7f88be1503e335622165607a05ab56d5f547','write','allowed',4,'It adds a connector, whose tools agents can then call. Guarded actions ask every time.','person','once',9,X'5b4b7403f42ed5466bdf809baff51f51909b84f32f6c11374973570e0e6a14ae');
INSERT INTO log VALUES(2,'23f5624c-83b7-418a-b676-a0bcd3c460c1',1799219020044,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','','change','','Added the connector echo','',X'','','changed',0,'','person','',0,X'32b438a66e70aa2a0931799a864385bd8b0b826bb33e68d04ac10273e2f58f5f');
INSERT INTO log VALUES(3,'444699da-508a-45dc-b5d5-308bcc3fdda8',1799219020063,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','A shell','','change','','Added a rule: deny tool echo/delete_item','',X'','','changed',0,'','gate','',0,X'86c2507729a1b38a87481885e3bc9f24287df6d23ba16734a9dc25e57c499a62');
INSERT INTO log VALUES(4,'0649604a-5fa9-4a35-be52-4e905e21f7f2',1799219020092,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','A shell','','change','','Added a rule: ask tool echo/get_echo','',X'','','changed',0,'','gate','',0,X'03bea9d9bfc73742512f2829bb9c667c4d39d3a76e05ec8b44f2f45dddab3665');
INSERT INTO log VALUES(5,'dcaf053f-55db-4cdb-b3dc-7a54560e5182',1799219020103,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','','change','','Added an Allow pattern in /home/me/app','',X'','','changed',0,'','person','',0,X'1ae4b686ee1d5dc7051e1a55c37f1355c2d7da55fd4dcc4b0485d24d1ead139f');
INSERT INTO log VALUES(6,'a80fdca8-9561-4fb6-a6a8-46ea96efe7a4',1799219020144,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','Claude Code','/home/me/app','command','','git status','git status',X'f20950e062c6a19e6dfc7e68da27b8747b7fa61c003a627a07d419ff08dcefee','read','allowed',9,'It only looks, and the session''s mode is Ask before changes.','mode','',0,X'ddbbeeb57c5c50a7b2e8508eeed97ca319ef5b1e792a9558d7bea90b539c00ae');
INSERT INTO log VALUES(7,'a6867ac2-e896-4398-a81c-323d801793eb',1799219020179,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','Claude Code','/home/me/app','command','','CI=1 cargo build --release && git push origin main','CI=1 cargo build --release && git push origin main',X'def22dad616239f3d14c3e5297bbafb3a2394b44eea442da00a674fcab626b9b','write','allowed',9,'It runs a program that can change things, and the session''s mode is Ask before changes.','person','always',6,X'6a38e265550a4d694a82ed6202a068ac2c1490197afa3cc86bb8208f0c965db2');
INSERT INTO log VALUES(8,'9b8dc99e-3c76-43ec-b66c-4770496cdaa3',1799219020215,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','Claude Code','/home/me/app','command','','go test ./... 2>&1 | tail -5','go test ./... 2>&1 | tail -5',X'269842004adbf5cd87b20845c14755c89165be3ba4a8379b4a6bf519fa4ca725','write','allowed',9,'It runs a program that can change things, and the session''s mode is Ask before changes.','person','project',6,X'4d0cd0553982874e27a997a954800204f8212f8c0ce759927b094f159ecb3677');
INSERT INTO log VALUES(9,'96694e8e-0bff-4655-9e44-8c5cf3cbc723',1799219020238,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','Claude Code','/home/me/app','fetch','','https://example.com/a','https://example.com/a',X'8c713fd519958c1ea2359196f5991a7cebe362e84e342efd517e1e5da0645809','write','allowed',9,'It uses the network, and the session''s mode is Ask before changes.','person','always',1,X'8306f9acfcadc27cd5c259df64b5fc2dd60d0284f108f8acb7ce33925a6df67c');
INSERT INTO log VALUES(10,'b1ae03e2-1015-459c-bc8e-60e77e892c2b',1799219020276,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','Claude Code','/home/me/app','edit','','write /home/me/app/notes.txt','write /home/me/app/notes.txt',X'1c124044ffbd1b22f5be6afed88a58a7e6a022b77104a8cd033dea16065c0f91','write','allowed',9,'It writes a file, and the session''s mode is Ask before changes.','person','always',6,X'4f3ab31078f59bee18c88d1ffd085ed2d3eb3c748615cd1bbd9e16fa298de687');
INSERT INTO log VALUES(11,'16549d6a-e3bf-48ec-94f8-7d18587b9f2d',1799219020312,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','Claude Code','/home/me/app','tool','claude:jira','claude:jira / create_issue','{}',X'4cb4378c7cb6316ef556fa1394647a52cbe7561794fd3be1f00f3eb55f3d0c24','write','allowed',9,'It creates, changes or sends something, and the session''s mode is Ask before changes.','person','always',4,X'a5a247202852a6c8375131b8cc11953cf4f42e36dabc3faa0358ac44adf884b0');
INSERT INTO log VALUES(12,'0cef12ed-461c-48a2-ad29-8f8dd5881250',1799219024492,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','Codex','/home/me/app','tool','echo','echo / create_item','{}',X'a343726d40138f4bce2af875fdcb65856d538daa1a2b6d8355bdb70f917d8045','write','allowed',9,'It creates, changes or sends something, and the session''s mode is Ask before changes.','person','always',9,X'c09077f4a8d35e18be9d9f45c95b8e767bd65d295c675b5d1507351ad6f3497e');
INSERT INTO log VALUES(13,'d6960b25-46e4-482d-bdd6-edd4e11e1969',1799219027505,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','Claude Code','/home/me/app','command','','rm -rf src','rm -rf src',X'eb1e6412e169b46e12f79df7f7076fe9421fc3e7e1cc6671694d0867f8d2a155','destructive','denied',4,'It deletes files. Destructive actions ask every time.','person','deny',6,X'745ef82ce3199ba56ba21be632c8c471b350c274e51ef1d5a1209dc28a1ea1e5');
INSERT INTO log VALUES(14,'94d20c55-004e-4b10-beda-51d9ffd6f5de',1799219027518,'7b1dfd4f-0408-4242-a843-ca35f4cff97c','0b4bdf28-1647-446a-ab8d-db9261ded144','','','change','','Set the mode of new sessions to Auto-approve file edits','',X'','','changed',0,'','person','',0,X'3f1189a501f8324a972fe8347aae0753b3e509cebc8deafa660d3897a2ae3bdc');
CREATE TABLE log_outcomes (
    first_seq INTEGER PRIMARY KEY,
    last_seq  INTEGER NOT NULL,
    outcome   TEXT NOT NULL
) STRICT;
INSERT INTO log_outcomes VALUES(12,12,'succeeded');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','log_words','log_words',0,'CREATE VIRTUAL TABLE log_words USING fts4 (content="log", summary, detail, agent, connector, project, class, result, order=DESC, matchinfo=fts3)');
CREATE TABLE IF NOT EXISTS 'log_words_segments'(blockid INTEGER PRIMARY KEY, block BLOB);
CREATE TABLE IF NOT EXISTS 'log_words_segdir'(level INTEGER,idx INTEGER,start_block INTEGER,leaves_end_block INTEGER,end_block INTEGER,root BLOB,PRIMARY KEY(level, idx));
INSERT INTO log_words_segdir VALUES(0,0,0,0,'0 124',X'0007616c6c6f776564050b0106020001027070050b010404000006636c61756465090b020102020103020001036f6465050b0102030001057265617465030b04000004686f6d65050b0104020000056973737565030b050000046a697261060b030103030000026d65050b0104030000057772697465050b01050200');
INSERT INTO log_words_segdir VALUES(0,1,0,0,'0 127',X'0007616c6c6f776564050a0106020001027070090a05010105010404000006636c61756465050a0102020001036f6465050a010203000004686f6d65090a030101030104020000026d65090a040101040104030000056e6f746573060a06010106000003747874060a070101070000057772697465090a0201010201050200');
INSERT INTO log_words_segdir VALUES(0,2,0,0,'0 133',X'0001610609050101050001066c6c6f776564050901060200010270700509010404000006636c6175646505090102020001036f646505090102030002016d0609040101040000076578616d706c65060903010103000004686f6d650509010402000104747470730609020101020000026d6505090104030000057772697465050901050200');
INSERT INTO log_words_segdir VALUES(0,3,0,0,'0 151',X'0001310608050101050000013206080401010400000135060807010107000007616c6c6f776564050801060200010270700508010404000006636c6175646505080102020001036f64650508010203000002676f060802010102000004686f6d6505080104020000026d6505080104030000047461696c0608060101060001036573740608030101030000057772697465050801050200');
INSERT INTO log_words_segdir VALUES(0,4,0,0,'0 200',X'000131060703010103000007616c6c6f7765640507010602000102707005070104040000056275696c64060705010105000005636172676f060704010104000101690607020101020001056c6175646505070102020001036f64650507010203000003676974060707010107000004686f6d6505070104020000046d61696e06070a01010a0001016505070104030000066f726967696e0607090101090000047075736806070801010800000772656c656173650607060101060000057772697465050701050200');
INSERT INTO log_words_segdir VALUES(0,5,0,0,'0 111',X'0007616c6c6f776564050601060200010270700506010404000006636c6175646505060102020001036f64650506010203000003676974060602010102000004686f6d6505060104020000026d65050601040300000472656164050601050200000673746174757306060301010300');
INSERT INTO log_words_segdir VALUES(0,6,0,0,'0 90',X'000561646465640305020001046c6c6f770305040001016e03050300010270700305090000076368616e6765640505010602000004686f6d65030507000002696e0305060000026d650305080000077061747465726e03050500');
INSERT INTO log_words_segdir VALUES(0,7,0,0,'0 96',X'00016106040301020200010464646564030402000102736b0304050000076368616e67656405040106020000046563686f0404070400000367657403040800000472756c650304040000057368656c6c0504010203000004746f6f6c03040600');
INSERT INTO log_words_segdir VALUES(0,8,0,0,'0 108',X'000161060303010202000104646465640303020000076368616e676564050301060200000664656c6574650303080002026e790303050000046563686f0303070000046974656d03030900000472756c650303040000057368656c6c0503010203000004746f6f6c03030600');
INSERT INTO log_words_segdir VALUES(0,9,0,0,'0 59',X'000561646465640302020000076368616e67656405020106020001086f6e6e6563746f720302040000046563686f03020500000374686503020300');
INSERT INTO log_words_segdir VALUES(0,10,0,0,'0 141',X'000161050101020200010264640601020101020001066c6c6f776564050101060200010270700501010404000009636f6e6e6563746f720601030101030000046563686f090104010104010302000406736572766572060105010105000004686f6d6505010104020000026d6505010104030000057368656c6c05010102030000057772697465050101050200');
INSERT INTO log_words_segdir VALUES(0,11,0,0,'0 107',X'0007616c6c6f776564050c0106020001027070050c010404000005636f646578050c0102020001057265617465030c030000046563686f060c02010302000004686f6d65050c0104020000046974656d030c040000026d65050c0104030000057772697465050c01050200');
INSERT INTO log_words_segdir VALUES(0,12,0,0,'0 122',X'0007617070726f7665030e0a00010375746f030e090000076368616e676564050e0106020000056564697473030e0c00000466696c65030e0b0000046d6f6465030e040000036e6577030e060000026f66030e0500000873657373696f6e73030e0700020174030e02000003746865030e030001016f030e0800');
INSERT INTO log_words_segdir VALUES(0,13,0,0,'0 122',X'0003617070050d010404000006636c61756465050d0102020001036f6465050d01020300000664656e696564050d010602000209737472756374697665050d010502000004686f6d65050d0104020000026d65050d0104030000027266060d030101030001016d060d02010102000003737263060d0401010400');
CREATE TABLE IF NOT EXISTS 'log_words_stat'(id INTEGER PRIMARY KEY, value BLOB);
INSERT INTO log_words_stat VALUES(0,X'0e502215041b090ecc07');
CREATE TABLE log_tallies (
    user_id   TEXT NOT NULL,
    hour      INTEGER NOT NULL,
    agent     TEXT NOT NULL,
    connector TEXT NOT NULL,
    project   TEXT NOT NULL,
    asked     INTEGER NOT NULL,
    automatic INTEGER NOT NULL,
    last      INTEGER NOT NULL,
    PRIMARY KEY (user_id, hour, agent, connector, project)
) STRICT, WITHOUT ROWID;
INSERT INTO log_tallies VALUES('7b1dfd4f-0408-4242-a843-ca35f4cff97c',499783,'A shell','echo','/home/me/app',1,0,1799219020020);
INSERT INTO log_tallies VALUES('7b1dfd4f-0408-4242-a843-ca35f4cff97c',499783,'Claude Code','','/home/me/app',5,1,1799219027505);
INSERT INTO log_tallies VALUES('7b1dfd4f-0408-4242-a843-ca35f4cff97c',499783,'Claude Code','claude:jira','/home/me/app',1,0,1799219020312);
INSERT INTO log_tallies VALUES('7b1dfd4f-0408-4242-a843-ca35f4cff97c',499783,'Codex','echo','/home/me/app',1,0,1799219024492);
CREATE TABLE log_exports (
    user_id         TEXT NOT NULL,
    organization_id TEXT NOT NULL,
    seq             INTEGER NOT NULL,
    PRIMARY KEY (user_id, organization_id)
) STRICT;
CREATE TABLE models (
    id            TEXT PRIMARY KEY,
    user_id       TEXT NOT NULL REFERENCES users (id),
    provider      TEXT NOT NULL,
    address       TEXT NOT NULL,
    name          TEXT NOT NULL,
    -- The key itself is in the vault, under the model's id.
    has_key       INTEGER NOT NULL,
    -- In tokens, or 0 where the endpoint does not say.
    input_limit   INTEGER NOT NULL,
    output_limit  INTEGER NOT NULL
) STRICT;
CREATE TABLE routines (
    id              TEXT PRIMARY KEY,
    user_id         TEXT NOT NULL REFERENCES users (id),
    organization_id TEXT NOT NULL,
    name            TEXT NOT NULL,
    prompt          TEXT NOT NULL,
    folder          TEXT NOT NULL,
    workspace       TEXT NOT NULL,
    model_id        TEXT NOT NULL,
    cron            TEXT NOT NULL,
    zone            TEXT NOT NULL,
    -- The confirmed list, as JSON.
    writes          TEXT NOT NULL,
    paused          INTEGER NOT NULL,
    next_at         INTEGER NOT NULL
) STRICT;
CREATE TABLE conversations (
    id              TEXT PRIMARY KEY,
    user_id         TEXT NOT NULL REFERENCES users (id),
    organization_id TEXT NOT NULL,
    -- Empty for a chat.
    routine_id      TEXT NOT NULL,
    title           TEXT NOT NULL,
    folder          TEXT NOT NULL,
    workspace       TEXT NOT NULL,
    model_id        TEXT NOT NULL,
    mode            TEXT NOT NULL,
    status          TEXT NOT NULL,
    started_at      INTEGER NOT NULL
) STRICT;
CREATE TABLE messages (
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    seq             INTEGER NOT NULL,
    role            TEXT NOT NULL,
    -- These three and arguments are empty except for a call, whose text is its result.
    tool            TEXT NOT NULL,
    summary         TEXT NOT NULL,
    status          TEXT NOT NULL,
    text            TEXT NOT NULL,
    arguments       TEXT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) STRICT;
CREATE TABLE held_calls (
    conversation_id TEXT NOT NULL,
    seq             INTEGER NOT NULL,
    until           INTEGER NOT NULL,
    PRIMARY KEY (conversation_id, seq),
    FOREIGN KEY (conversation_id, seq) REFERENCES messages (conversation_id, seq) ON DELETE CASCADE
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',3);
CREATE UNIQUE INDEX local_users ON users (name COLLATE NOCASE) WHERE issuer = '';
CREATE UNIQUE INDEX provider_users ON users (issuer, subject) WHERE issuer != '';
CREATE INDEX log_answers ON log (user_id, organization_id, seq) WHERE answer != '';
CREATE INDEX conversations_by_time ON conversations (user_id, organization_id, routine_id, started_at);
CREATE INDEX running_calls ON messages (status) WHERE status = 'running';
CREATE TRIGGER drop_held_calls AFTER UPDATE OF user_id ON state WHEN new.user_id IS NULL
BEGIN
    UPDATE messages SET status = 'cancelled', text = 'The user signed out, so it did not run.'
        WHERE (conversation_id, seq) IN (SELECT conversation_id, seq FROM held_calls);
    DELETE FROM held_calls;
END;
PRAGMA writable_schema=OFF;
COMMIT;
