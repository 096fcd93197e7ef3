PRAGMA application_id = 0;
PRAGMA user_version = 1;
PRAGMA auto_vacuum = 0;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE calls (
    session TEXT, layer TEXT, id TEXT, request INTEGER NOT NULL, digest TEXT NOT NULL,
    phase TEXT NOT NULL, at REAL NOT NULL, data TEXT NOT NULL,
    answer BLOB,  -- sealed with the call's own arguments, since a message may quote them
    client INTEGER,  -- the process id of the Claude Code that made the call
    PRIMARY KEY (session, layer, id)
);
INSERT INTO "calls" VALUES('cdc7090a-37ec-48b4-9e1b-62406012ed0a','user:@HOME/policy.yaml','toolu_610fad4d-682d-474b-a4ee-877a0cb3a737',1,'27d637f6fbe37de5b222e47fb48432f2','returned',1.79854294084104800221e+09,'{"tool":"mcp__shop__find","policies":"a9f69b7b1e60","targets":["orders"],"budgets":["policy","tool mcp__shop__find"],"charges":["calls of tool mcp__shop__find"]}',NULL,NULL);
INSERT INTO "calls" VALUES('cdc7090a-37ec-48b4-9e1b-62406012ed0a','user:@HOME/policy.yaml','toolu_e9beb5d7-4382-420d-94f5-0829c7c9e234',1,'e14e0a5468aa786899219818e2f8e64d','returned',1.79854294110855746262e+09,'{"tool":"mcp__shop__remind","policies":"a9f69b7b1e60","targets":["mail"],"budgets":["policy","tool mcp__shop__remind"],"windows":{"tool mcp__shop__remind":3600.0},"holdable":true}',NULL,NULL);
INSERT INTO "calls" VALUES('cdc7090a-37ec-48b4-9e1b-62406012ed0a','user:@HOME/policy.yaml','toolu_8b317def-e606-4b8d-a54c-aa8fa5a9453c',1,'a135b90ece4d07684b87a26fc8643c7b','returned',1.79854294182210946084e+09,'{"tool":"mcp__shop__remind","policies":"a9f69b7b1e60","targets":["mail"],"budgets":["policy","tool mcp__shop__remind"],"windows":{"tool mcp__shop__remind":3600.0},"holdable":true}',NULL,NULL);
INSERT INTO "calls" VALUES('cdc7090a-37ec-48b4-9e1b-62406012ed0a','user:@HOME/policy.yaml','toolu_dd7aa9a5-40c8-4ebd-917e-9c6601576a01',1,'d798d1d7593fd3ea225af2f2a4a37ed0','never_ran',1.79854294218442678455e+09,'{"tool":"mcp__shop__remind","policies":"a9f69b7b1e60","targets":["mail"],"budgets":["policy","tool mcp__shop__remind"],"windows":{"tool mcp__shop__remind":3600.0},"holdable":true}',X'961B304A555680ED9B4060F7111EE62D2C6F309F44FD04151E916FA85B9FA70E2F92C8265A1E953C24AB8D1C5EA1C3224DAA5190A5B1B4EE6E0AEAD55AF1E2AD7299F96A07A47F3A9592F22208C318FA5470614A946EBA9AEC0C04BFE722EFC440F9772627B5BF8589958D14A25C5F0B59847B3B42053AD2915D73B44255475E1FAD2E1F45B016B84B1026EEAF41D539D1DD61AF3C4B39FB1E5BEE32C42F456055331A2192786F2AB83C01FDCAF08DC72BCFE216C947C150ABBEABE96910C1A054EEB5DA1F9B3BB468E875EFB35263CCCF5173CEAEA0BA6E2905A3D25AB69308BA684159A375D68AFDBFD7A88DF4B92889EC626B9C618479B91BE772D8E9E2308B19876EE0BB2049A2682AC6072F56BE64CF7AED4BCA102131C96F2105DC6480893D837481AF56CA6A106CE433976692646EA90FC6FC4FA9A53F736DC1C874FE8FE84C6D0AD151268ABA183BB96405A8C7C0216DCB351124CE899F7CE07E39112D7D136A4B8DEF2D5FF13C143A281385B6B3BE31F57117AAA44C0039C88E0BDD882480235FA40E50B95EFD09EB69BDAB8F465DA7645F07876F066C316FB7A37CADA8ECF364D3E536767A5A19148F7DB4681705842AD6633269F991A69ED1DFDF338E79B740843149F8111EC7EC63F275C7122590F2B8F7BF2AC0EF40BA60469EEC7CEC9A21EE1EBC77C09AD3B4CF123DF9974227C6F58909AC1CE67392DA3D30F5E3B292B6F5C0575818482269DA9A5049FFDA3850C30C5F2DEC03D93EAB98C7651FF070F34EE7B82B',NULL);
INSERT INTO "calls" VALUES('cdc7090a-37ec-48b4-9e1b-62406012ed0a','user:@HOME/policy.yaml','toolu_618e7b2d-f039-4fe2-9647-451cb3366e13',1,'fa394c6e964f878973a0c930a07fcc99','held',1.79854294269757056237e+09,'{"tool":"mcp__shop__refund","policies":"a9f69b7b1e60","targets":["orders"],"budgets":["policy","tool mcp__shop__refund"],"holdable":true,"scope":{"order":["7"]},"status_args":{"order":["7"]},"held_at":1798542942.8222244}',NULL,NULL);
CREATE TABLE clock (boot TEXT, uptime REAL, wall REAL, at REAL);
INSERT INTO "clock" VALUES('c9c96360-ca7f-4dcb-826f-478f8f3febd1',5446.323400087,1.7985429407228105068e+09,1.7985429407228105068e+09);
CREATE TABLE conversations (
    session TEXT, layer TEXT, at REAL NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (session, layer)
);
INSERT INTO "conversations" VALUES('cdc7090a-37ec-48b4-9e1b-62406012ed0a','user:@HOME/policy.yaml',1.79854294295071029667e+09,'{"request":1,"prompt":"48b33942594f3b997e140f282bd123bb","selected":[],"follow_up":true,"default":[],"problem":"","counts":{"calls of tool mcp__shop__find":1},"closed":false,"forbidden":[],"applied":[],"unseen":{},"seen":{"":[["mcp__shop__refund",["policy","tool mcp__shop__refund"]]]},"attempts":{"mcp__shop__find":"returned a result","mcp__shop__remind":"was refused (budget_spent)","mcp__shop__refund":"has an unknown outcome"},"tasks":{}}');
CREATE TABLE marks (
    session TEXT, digest TEXT, at REAL NOT NULL, PRIMARY KEY (session, digest)
) WITHOUT ROWID;
INSERT INTO "marks" VALUES('*','c9ff093abf66ee3c8d91e4be9ed45113',1.79854294239637231824e+09);
INSERT INTO "marks" VALUES('*','fdfad617d615c4ed2282fd5109b2550a',1.79854294239637231824e+09);
CREATE TABLE origins (
    session TEXT, layer TEXT, pool TEXT, tool TEXT, call TEXT, at REAL NOT NULL,
    digests BLOB NOT NULL, PRIMARY KEY (session, layer, pool, tool, call)
);
CREATE TABLE secret (key BLOB NOT NULL);
INSERT INTO "secret" VALUES(X'6417CCBEADC6705CFB96DFEDC02B82D91B068D6EE247B3AE0C1427D7677D65C9');
CREATE TABLE spending (
    session TEXT, layer TEXT, id TEXT, owner TEXT, at REAL NOT NULL, until REAL NOT NULL,
    PRIMARY KEY (session, layer, id, owner)
) WITHOUT ROWID;
INSERT INTO "spending" VALUES('cdc7090a-37ec-48b4-9e1b-62406012ed0a','user:@HOME/policy.yaml','toolu_8b317def-e606-4b8d-a54c-aa8fa5a9453c','tool mcp__shop__remind',1.79854294182210946084e+09,1.7985465418221094608e+09);
INSERT INTO "spending" VALUES('cdc7090a-37ec-48b4-9e1b-62406012ed0a','user:@HOME/policy.yaml','toolu_e9beb5d7-4382-420d-94f5-0829c7c9e234','tool mcp__shop__remind',1.79854294110855746262e+09,1.79854654110855746275e+09);
CREATE INDEX same_calls ON calls (session, layer, request, digest) WHERE phase != 'never_ran';
CREATE INDEX running_calls ON calls (session, layer) WHERE phase = 'running';
CREATE INDEX holds ON calls (at) WHERE phase = 'held';
CREATE INDEX windows ON spending (layer, owner, at);
CREATE INDEX expiries ON spending (until);
COMMIT;
