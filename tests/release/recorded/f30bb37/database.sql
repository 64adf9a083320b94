CREATE TABLE `_sqlx_migrations` (
  `version` bigint NOT NULL,
  `description` text NOT NULL,
  `installed_on` timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
  `success` tinyint(1) NOT NULL,
  `checksum` blob NOT NULL,
  `execution_time` bigint NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3;
INSERT INTO `_sqlx_migrations` VALUES (1,'sales','2023-08-23 15:09:30',1,0xD48EDA0E76E599423BD4111C64DCEE484BB8B728D8BD5DAE73BCFCBFC98A81FE436D3A20E0FB79FB3118ECF4894242F6,75834435);
INSERT INTO `_sqlx_migrations` VALUES (2,'items','2023-08-23 15:09:30',1,0x04F0296B612B6344CC0E2D42EB0CC794512BBE9AB4D22D59D5F88DD8D5E60CD0FFD31DD91198696D5775B939D20B5840,58129863);
INSERT INTO `_sqlx_migrations` VALUES (3,'buyers','2023-08-23 15:09:31',1,0x1601F0634A6E06F31B5921CB42836805BBBF61AE462170884150176F5CFDC6EB5A54E614D6B3909B88FB6CC5314CCF83,47728402);
INSERT INTO `_sqlx_migrations` VALUES (4,'orders','2023-08-23 15:09:31',1,0x1341534B7D156175ACE7E11EF41FF32D762BCA65F7F8E14EDDBBC385D63241871A2EC867A93BD832BBC7501C748C87A6,63344205);
INSERT INTO `_sqlx_migrations` VALUES (5,'payment ids','2023-08-23 15:09:31',1,0xE0102028FBD1BF0CCADB01F7CBBC55499B1B1BB44F3C89DC8D2BB219B2657F70B6088400128B144B79619A1691EC9F6A,40992887);
INSERT INTO `_sqlx_migrations` VALUES (6,'stock changes','2023-08-23 15:09:31',1,0xA83426D4650DC137099C4DC858516522FAAF93B13DDB81DF4E662C980459A845D7FA45D2D4F9F73D05E921CE93D1AEF8,49788926);
INSERT INTO `_sqlx_migrations` VALUES (7,'outbox','2023-08-23 15:09:31',1,0x3E836B57E6401C912794BF90C9173A63FF864174E40BA71D772CE7E1060A0BEA62F8E712EBB8B992A3712139C7799A73,48451007);
INSERT INTO `_sqlx_migrations` VALUES (8,'events','2023-08-23 15:09:31',1,0xBAF86B4B8DBA182691E7F7743D78080829C44D6A76E8D595CF9B032E532735B349CD5120BB5E86514FE2AE9A6A55820B,54854600);
INSERT INTO `_sqlx_migrations` VALUES (9,'event counter','2023-08-23 15:09:31',1,0x40B4E050E02DB85E450609A6195094303396EAFBD3F5CDD14CB724816D0525344F765C7C69253A72958CE2ECB9D64E3B,60081194);
INSERT INTO `_sqlx_migrations` VALUES (10,'event counter row','2023-08-23 15:09:31',1,0xA515278E20693E73DDFC09497D801DE1A5307AB3BDC8015B4E70849A60AC12B12F0FF849929935734681C257FFB41418,7742754);
INSERT INTO `_sqlx_migrations` VALUES (11,'blocked buyers','2023-08-23 15:09:31',1,0x7AAC3BB2BFE88D1870FDFDF5F8697164757F1D99EFA44DCBD2D5970C5F7F4C645B310A65AE161C418A31FE0AFF3FCFA1,42504343);
INSERT INTO `_sqlx_migrations` VALUES (12,'entries','2023-08-23 15:09:31',1,0x3147C13D574511C8F60D4B229B42342050E43A29F7CA9DEA4922B0030C95F0FAA27B75345FB564DA892DE0D8C0B57C90,71293136);
INSERT INTO `_sqlx_migrations` VALUES (13,'places','2023-08-23 15:09:31',1,0x6CFB7EA7CFAA5A5F5B5FDDA65C7F253FE82E68B07C8AA723B8B04502B64618E3DA68B4CE31C6F00DC96C6CCB9F988302,59726268);
CREATE TABLE `blocked_buyers` (
  `sale_no` int unsigned NOT NULL,
  `buyer_key` binary(16) NOT NULL,
  PRIMARY KEY (`sale_no`,`buyer_key`),
  KEY `by_buyer` (`buyer_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `blocked_buyers` VALUES (1,0x38A3723E828D8F973D2B44C8A9108830);
INSERT INTO `blocked_buyers` VALUES (7,0xC32FEFABFDBAF67CCB981CA0A184AD73);
INSERT INTO `blocked_buyers` VALUES (1,0xFE8DA2E721F11478D07129C283E195A3);
CREATE TABLE `buyers` (
  `buyer_key` binary(16) NOT NULL,
  `id` varbinary(128) NOT NULL,
  `name` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL,
  PRIMARY KEY (`buyer_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `buyers` VALUES (0x063F48545BDEFE20C815622869E2A154,0x69732D677265656479,'Name of is-greedy');
INSERT INTO `buyers` VALUES (0x06E250AFF6435662C7C6379E78D3F602,0x69732D63616E63656C6C6564,'Name of is-cancelled');
INSERT INTO `buyers` VALUES (0x07B3632E13706C085AF2A11B05D6D1DD,0x69732D6669727374,'Name of is-first');
INSERT INTO `buyers` VALUES (0x100F31C05DABAC12A41559414B8B0D04,0x647261776E2D30,'Name of drawn-0');
INSERT INTO `buyers` VALUES (0x18DC2972C25F048A4A22E7E295DBD4EB,0x676574732D70617263656C,'Name of gets-parcel');
INSERT INTO `buyers` VALUES (0x198AD9BE3EE3DF0DE8EC01779031D39F,0x77616E74732D77697468647261776E,'Name of wants-withdrawn');
INSERT INTO `buyers` VALUES (0x1AE4FE7C8944B8D91707510CFD49B9A2,0x69732D7365636F6E64,'Name of is-second');
INSERT INTO `buyers` VALUES (0x1E8FBBDA2700FA6BC499917F0F8EC35A,0x67697665732D7570,'Name of gives-up');
INSERT INTO `buyers` VALUES (0x20852E01C1DB2D2D9C245BF8A38F1717,0x77616974732D6669727374,'Name of waits-first');
INSERT INTO `buyers` VALUES (0x214405685BED68A9C6A08D44E3971786,0x647261776E2D32,'Name of drawn-2');
INSERT INTO `buyers` VALUES (0x23726DFC5E79B222F070DAA2816387C2,0x69732D6E6F742D72656C61796564,'Name of is-not-relayed');
INSERT INTO `buyers` VALUES (0x294EBBF37500F84A8663CE6076AF2016,0x686F6C64732D706173742D656E64,'Name of holds-past-end');
INSERT INTO `buyers` VALUES (0x38A3723E828D8F973D2B44C8A9108830,0x69732D626C6F636B6564,'Name of is-blocked');
INSERT INTO `buyers` VALUES (0x3B97260D76D3D7DFA0C66CA08EC5AC15,0x686F6C6473,'Name of holds');
INSERT INTO `buyers` VALUES (0x3E0E18C9AC242F595F6D1C5CFA9074A0,0x72657475726E732D6974,'Name of returns-it');
INSERT INTO `buyers` VALUES (0x410D35EE333AB9D243D857227E8D5EBB,0x74616B65732D6C617374,'Name of takes-last');
INSERT INTO `buyers` VALUES (0x43D4AE97A1FA436ED0BEAF2C3C6EBE73,0x77616C6B732D61776179,'Name of walks-away');
INSERT INTO `buyers` VALUES (0x46A2FADC992A5A813A4EEA16A935AFCE,0x77616974732D696E2D7661696E,'Name of waits-in-vain');
INSERT INTO `buyers` VALUES (0x50846896D0460435EBD739B0027AAF0E,0x627265616B732D6974,'Name of breaks-it');
INSERT INTO `buyers` VALUES (0x5ED0A10B951BFE152C4FACD9448D686A,0x6C6561766573,'Name of leaves');
INSERT INTO `buyers` VALUES (0x63A508257233A376C971983ACD9781F2,0x69732D6561726C79,'Name of is-early');
INSERT INTO `buyers` VALUES (0x671AC3AD1D3FB771E2AB5D4433675A59,0x6C6F74746572792D31,'Name of lottery-1');
INSERT INTO `buyers` VALUES (0x679D71D1D3F5C19135D47B46C14317AE,0x706179732D6C617465,'Name of pays-late');
INSERT INTO `buyers` VALUES (0x6EDDB350EE75F88B62145025FD76C99A,0x706179732D7477696365,'Name of pays-twice');
INSERT INTO `buyers` VALUES (0x7197A43E44F9CA6544E98CF3BE30793A,0x647261776E2D34,'Name of drawn-4');
INSERT INTO `buyers` VALUES (0x79BDA4FF32D0D5ED5E534BCBB9B617C1,0x6C6F74746572792D32,'Name of lottery-2');
INSERT INTO `buyers` VALUES (0x7E021B18B354D2BB3DADC3F4B49E8085,0x676574732D6D6F6E65792D6261636B,'Name of gets-money-back');
INSERT INTO `buyers` VALUES (0x7E89BAECA396CBB74ECE1E7D4E2CC4ED,0x6C6F74746572792D30,'Name of lottery-0');
INSERT INTO `buyers` VALUES (0x822BA85CFC2FCF52E5301DAD4AC67A82,0x706179732D7768656E2D736574746C6564,'Name of pays-when-settled');
INSERT INTO `buyers` VALUES (0xA01C05C156282D2E76A90E554CC2FE74,0x6D6F7665732D7570,'Name of moves-up');
INSERT INTO `buyers` VALUES (0xAA08BBF88AB63612EF81BA322F379134,0x647261776E2D31,'Name of drawn-1');
INSERT INTO `buyers` VALUES (0xBAC0B3E73873E9E5FE303648547BE855,0x706179732D706173742D6C696D6974,'Name of pays-past-limit');
INSERT INTO `buyers` VALUES (0xC027D64F10B8DF8F429049CAF3897A37,0x647261776E2D33,'Name of drawn-3');
INSERT INTO `buyers` VALUES (0xC2F05EA640412AEBA952C3F129B50341,0x69732D6E6F742D616E6E6F756E636564,'Name of is-not-announced');
INSERT INTO `buyers` VALUES (0xC32FEFABFDBAF67CCB981CA0A184AD73,0x647261776E2D35,'Name of drawn-5');
INSERT INTO `buyers` VALUES (0xC331D6CEADA0278892F150418DEF2A73,0x69732D736C6F77,'Name of is-slow');
INSERT INTO `buyers` VALUES (0xC4EA928F3815E369832395C1409A42F1,0x6D656574732D7061757365,'Name of meets-pause');
INSERT INTO `buyers` VALUES (0xCC3A8BC8FA5EB723E67E49745C19CCAE,0x6D616B65732D726F6F6D,'Name of makes-room');
INSERT INTO `buyers` VALUES (0xD3C55D58FD42D4CF2BBE0A2BEDDCD643,0x6D656574732D656E64,'Name of meets-end');
INSERT INTO `buyers` VALUES (0xDC94165B8C9B7BF1D334EC76183C1CFE,0x706179732D7768656E2D63616E63656C6C6564,'Name of pays-when-cancelled');
INSERT INTO `buyers` VALUES (0xE24B46BCB5AC07450F0C3CC0F8AE4621,0x77616974732D7365636F6E64,'Name of waits-second');
INSERT INTO `buyers` VALUES (0xED3E01069760F05497EAF4B7DCA12481,0x6E656564732D74696D65,'Name of needs-time');
INSERT INTO `buyers` VALUES (0xFE8DA2E721F11478D07129C283E195A3,0x69732D626C6F636B65642D746F6F,NULL);
CREATE TABLE `entries` (
  `sale_no` int unsigned NOT NULL,
  `entry_no` int unsigned NOT NULL,
  `id` binary(16) NOT NULL,
  `buyer_key` binary(16) DEFAULT NULL,
  `created_at_ms` bigint NOT NULL,
  `entry_lines` text COLLATE utf8mb4_bin NOT NULL,
  `metadata` text COLLATE utf8mb4_bin,
  `excluded` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`sale_no`,`entry_no`),
  KEY `by_buyer` (`buyer_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `entries` VALUES (5,1,0x018A22F2B4D27604934540CC1EC19CC4,0xA01C05C156282D2E76A90E554CC2FE74,1692803445974,'[{\"sku\":\"a\",\"quantity\":1}]',NULL,0);
INSERT INTO `entries` VALUES (5,2,0x018A22F2B50E7305854644907E0DED52,0x5ED0A10B951BFE152C4FACD9448D686A,1692803446037,'[{\"sku\":\"a\",\"quantity\":1}]',NULL,0);
INSERT INTO `entries` VALUES (5,3,0x018A22F2B53470CBB7473724E340CD1E,0x20852E01C1DB2D2D9C245BF8A38F1717,1692803446077,'[{\"sku\":\"a\",\"quantity\":1}]',NULL,0);
INSERT INTO `entries` VALUES (5,4,0x018A22F2B5637BA6919E2AD7D5CF5F80,0xE24B46BCB5AC07450F0C3CC0F8AE4621,1692803446124,'[{\"sku\":\"a\",\"quantity\":1}]',NULL,0);
INSERT INTO `entries` VALUES (6,1,0x018A22F2B80E7F89941B26C4C0AF659A,0x46A2FADC992A5A813A4EEA16A935AFCE,1692803446803,'[{\"sku\":\"a\",\"quantity\":1}]',NULL,0);
INSERT INTO `entries` VALUES (7,1,0x018A22F2B9677360A6949B94A45B074D,0x100F31C05DABAC12A41559414B8B0D04,1692803447150,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',0);
INSERT INTO `entries` VALUES (7,2,0x018A22F2B99E7074AF67AB659C0A7B25,0xAA08BBF88AB63612EF81BA322F379134,1692803447210,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',0);
INSERT INTO `entries` VALUES (7,3,0x018A22F2B9C27E99BF1D38F4BF72AC6C,0x214405685BED68A9C6A08D44E3971786,1692803447241,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',0);
INSERT INTO `entries` VALUES (7,4,0x018A22F2B9E576AB9C9606290DA43EE2,0xC027D64F10B8DF8F429049CAF3897A37,1692803447297,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',0);
INSERT INTO `entries` VALUES (7,5,0x018A22F2BA1A73149BD4462530A53E45,0x7197A43E44F9CA6544E98CF3BE30793A,1692803447337,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',0);
INSERT INTO `entries` VALUES (7,6,0x018A22F2BA397D04842A46BFEB9F98FA,0xC32FEFABFDBAF67CCB981CA0A184AD73,1692803447365,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',1);
INSERT INTO `entries` VALUES (8,1,0x018A22F81E617621BAC3B8A778DF082C,0x7E89BAECA396CBB74ECE1E7D4E2CC4ED,1692803800687,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',0);
INSERT INTO `entries` VALUES (8,2,0x018A22F81E867B1D9E5667EE4EAADF06,0x671AC3AD1D3FB771E2AB5D4433675A59,1692803800728,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',0);
INSERT INTO `entries` VALUES (8,3,0x018A22F81EAB70EEA395EAB43552001A,0x79BDA4FF32D0D5ED5E534BCBB9B617C1,1692803800756,'[{\"sku\":\"a\",\"quantity\":1}]','{\"gift\":true}',0);
CREATE TABLE `event_counter` (
  `id` tinyint unsigned NOT NULL,
  `last_position` bigint unsigned NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `event_counter` VALUES (1,64);
CREATE TABLE `events` (
  `position` bigint unsigned NOT NULL,
  `sale_no` int unsigned NOT NULL,
  `order_no` bigint unsigned DEFAULT NULL,
  `at_ms` bigint NOT NULL,
  `note` longtext COLLATE utf8mb4_bin NOT NULL,
  `delivery` varchar(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `due_at_ms` bigint NOT NULL,
  `attempts` int unsigned NOT NULL DEFAULT '0',
  `first_attempt_ms` bigint DEFAULT NULL,
  `last_error` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL,
  PRIMARY KEY (`position`),
  KEY `by_order` (`sale_no`,`order_no`),
  KEY `by_due` (`delivery`,`due_at_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `events` VALUES (1,3,1,1692803375627,'{\"type\":\"order.held\",\"order\":{\"no\":1,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806375627,\"payments\":0}}','delivered',1692803442075,1,1692803441984,NULL);
INSERT INTO `events` VALUES (2,1,1,1692803375812,'{\"type\":\"order.held\",\"order\":{\"no\":1,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806375812,\"payments\":0}}','delivered',1692803442076,1,1692803441984,NULL);
INSERT INTO `events` VALUES (3,1,2,1692803375877,'{\"type\":\"order.held\",\"order\":{\"no\":2,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806375877,\"payments\":0}}','delivered',1692803442085,1,1692803441984,NULL);
INSERT INTO `events` VALUES (4,1,8,1692803443169,'{\"type\":\"order.held\",\"order\":{\"no\":8,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806443169,\"payments\":0}}','delivered',1692803443397,1,1692803443359,NULL);
INSERT INTO `events` VALUES (5,1,9,1692803443224,'{\"type\":\"order.held\",\"order\":{\"no\":9,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806443224,\"payments\":0}}','delivered',1692803443398,1,1692803443359,NULL);
INSERT INTO `events` VALUES (6,1,9,1692803443252,'{\"type\":\"order.extended\",\"order\":{\"no\":9,\"version\":2,\"state\":\"held\",\"pay_by_ms\":1692853367000,\"payments\":0}}','delivered',1692803443682,1,1692803443582,NULL);
INSERT INTO `events` VALUES (7,1,10,1692803443299,'{\"type\":\"order.held\",\"order\":{\"no\":10,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806443299,\"payments\":0}}','delivered',1692803443683,1,1692803443582,NULL);
INSERT INTO `events` VALUES (8,1,10,1692803443332,'{\"type\":\"order.paid\",\"order\":{\"no\":10,\"version\":2,\"state\":\"paid\",\"pay_by_ms\":1692806443299,\"payments\":1}}','delivered',1692803443683,1,1692803443582,NULL);
INSERT INTO `events` VALUES (9,1,10,1692803443361,'{\"type\":\"order.duplicate_payment\",\"order\":{\"no\":10,\"version\":3,\"state\":\"paid\",\"pay_by_ms\":1692806443299,\"payments\":2}}','delivered',1692803443683,1,1692803443582,NULL);
INSERT INTO `events` VALUES (10,1,11,1692803443406,'{\"type\":\"order.held\",\"order\":{\"no\":11,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806443406,\"payments\":0}}','delivered',1692803443683,1,1692803443582,NULL);
INSERT INTO `events` VALUES (11,1,11,1692803443447,'{\"type\":\"order.paid\",\"order\":{\"no\":11,\"version\":2,\"state\":\"paid\",\"pay_by_ms\":1692806443406,\"payments\":1}}','delivered',1692803443747,1,1692803443699,NULL);
INSERT INTO `events` VALUES (12,1,11,1692803443484,'{\"type\":\"order.shipped\",\"order\":{\"no\":11,\"version\":3,\"state\":\"shipped\",\"pay_by_ms\":1692806443406,\"payments\":1}}','delivered',1692803443748,1,1692803443699,NULL);
INSERT INTO `events` VALUES (13,1,12,1692803443557,'{\"type\":\"order.held\",\"order\":{\"no\":12,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806443557,\"payments\":0}}','delivered',1692803443748,1,1692803443699,NULL);
INSERT INTO `events` VALUES (14,1,12,1692803443599,'{\"type\":\"order.paid\",\"order\":{\"no\":12,\"version\":2,\"state\":\"paid\",\"pay_by_ms\":1692806443557,\"payments\":1}}','delivered',1692803443748,1,1692803443699,NULL);
INSERT INTO `events` VALUES (15,1,12,1692803443644,'{\"type\":\"order.refunded\",\"order\":{\"no\":12,\"version\":3,\"state\":\"refunded\",\"reason\":\"restocked\",\"pay_by_ms\":1692806443557,\"payments\":1}}','dead',1692803444043,1,1692803443979,'the shop answered 500 Internal Server Error');
INSERT INTO `events` VALUES (16,1,13,1692803443713,'{\"type\":\"order.held\",\"order\":{\"no\":13,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806443713,\"payments\":0}}','delivered',1692803444043,1,1692803443979,NULL);
INSERT INTO `events` VALUES (17,1,13,1692803443771,'{\"type\":\"order.paid\",\"order\":{\"no\":13,\"version\":2,\"state\":\"paid\",\"pay_by_ms\":1692806443713,\"payments\":1}}','delivered',1692803444044,1,1692803443979,NULL);
INSERT INTO `events` VALUES (18,1,13,1692803443800,'{\"type\":\"order.refunded\",\"order\":{\"no\":13,\"version\":3,\"state\":\"refunded\",\"reason\":\"written_off\",\"pay_by_ms\":1692806443713,\"payments\":1}}','dead',1692803444044,1,1692803443979,'the shop answered 500 Internal Server Error');
INSERT INTO `events` VALUES (19,1,14,1692803443851,'{\"type\":\"order.held\",\"order\":{\"no\":14,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806443851,\"payments\":0}}','delivered',1692803444044,1,1692803443979,NULL);
INSERT INTO `events` VALUES (20,1,14,1692803443884,'{\"type\":\"order.cancelled\",\"order\":{\"no\":14,\"version\":2,\"state\":\"cancelled\",\"reason\":\"cancelled_by_buyer\",\"pay_by_ms\":1692806443851,\"payments\":0}}','delivered',1692803444205,1,1692803444177,NULL);
INSERT INTO `events` VALUES (21,1,15,1692803443947,'{\"type\":\"order.held\",\"order\":{\"no\":15,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806443947,\"payments\":0}}','delivered',1692803444206,1,1692803444177,NULL);
INSERT INTO `events` VALUES (22,1,15,1692803444016,'{\"type\":\"order.cancelled\",\"order\":{\"no\":15,\"version\":2,\"state\":\"cancelled\",\"reason\":\"cancelled_by_operator\",\"pay_by_ms\":1692806443947,\"payments\":0}}','delivered',1692803444206,1,1692803444177,NULL);
INSERT INTO `events` VALUES (23,1,16,1692803444095,'{\"type\":\"order.held\",\"order\":{\"no\":16,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806444095,\"payments\":0}}','delivered',1692803444416,1,1692803444380,NULL);
INSERT INTO `events` VALUES (24,1,16,1692803444150,'{\"type\":\"order.cancelled\",\"order\":{\"no\":16,\"version\":2,\"state\":\"cancelled\",\"reason\":\"cancelled_by_operator\",\"pay_by_ms\":1692806444095,\"payments\":0}}','delivered',1692803444416,1,1692803444380,NULL);
INSERT INTO `events` VALUES (25,1,17,1692803444219,'{\"type\":\"order.held\",\"order\":{\"no\":17,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806444219,\"payments\":0}}','delivered',1692803444416,1,1692803444380,NULL);
INSERT INTO `events` VALUES (26,1,17,1692803444252,'{\"type\":\"order.cancelled\",\"order\":{\"no\":17,\"version\":2,\"state\":\"cancelled\",\"reason\":\"cancelled_by_operator\",\"pay_by_ms\":1692806444219,\"payments\":0}}','delivered',1692803444663,1,1692803444599,NULL);
INSERT INTO `events` VALUES (27,1,16,1692803444299,'{\"type\":\"order.refund_due\",\"order\":{\"no\":16,\"version\":3,\"state\":\"refund_due\",\"reason\":\"cancelled_by_operator\",\"pay_by_ms\":1692806444095,\"payments\":1}}','delivered',1692803444664,1,1692803444599,NULL);
INSERT INTO `events` VALUES (28,1,17,1692803444318,'{\"type\":\"order.refund_due\",\"order\":{\"no\":17,\"version\":3,\"state\":\"refund_due\",\"reason\":\"cancelled_by_operator\",\"pay_by_ms\":1692806444219,\"payments\":1}}','delivered',1692803444665,1,1692803444599,NULL);
INSERT INTO `events` VALUES (29,1,17,1692803444349,'{\"type\":\"order.refunded\",\"order\":{\"no\":17,\"version\":4,\"state\":\"refunded\",\"pay_by_ms\":1692806444219,\"payments\":1}}','dead',1692803444665,1,1692803444599,'the shop answered 500 Internal Server Error');
INSERT INTO `events` VALUES (30,1,18,1692803444427,'{\"type\":\"order.held\",\"order\":{\"no\":18,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806444427,\"payments\":0}}','delivered',1692803444665,1,1692803444599,NULL);
INSERT INTO `events` VALUES (31,1,18,1692803444477,'{\"type\":\"order.cancelled\",\"order\":{\"no\":18,\"version\":2,\"state\":\"cancelled\",\"reason\":\"cancelled_by_buyer\",\"pay_by_ms\":1692806444427,\"payments\":0}}','delivered',1692803444894,1,1692803444785,NULL);
INSERT INTO `events` VALUES (32,1,19,1692803444552,'{\"type\":\"order.held\",\"order\":{\"no\":19,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806444552,\"payments\":0}}','delivered',1692803444896,1,1692803444785,NULL);
INSERT INTO `events` VALUES (33,1,18,1692803444586,'{\"type\":\"order.refund_due\",\"order\":{\"no\":18,\"version\":3,\"state\":\"refund_due\",\"reason\":\"limit_reached\",\"pay_by_ms\":1692806444427,\"payments\":1}}','delivered',1692803444897,1,1692803444785,NULL);
INSERT INTO `events` VALUES (34,1,1,1692803444651,'{\"type\":\"order.cancelled\",\"order\":{\"no\":1,\"version\":2,\"state\":\"cancelled\",\"reason\":\"cancelled_by_buyer\",\"pay_by_ms\":1692806375812,\"payments\":0}}','delivered',1692803445023,1,1692803444981,NULL);
INSERT INTO `events` VALUES (35,1,20,1692803444833,'{\"type\":\"order.held\",\"order\":{\"no\":20,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806444833,\"payments\":0}}','delivered',1692803445023,1,1692803444981,NULL);
INSERT INTO `events` VALUES (36,1,1,1692803444921,'{\"type\":\"order.refund_due\",\"order\":{\"no\":1,\"version\":3,\"state\":\"refund_due\",\"reason\":\"sold_out\",\"pay_by_ms\":1692806375812,\"payments\":1}}','delivered',1692803445235,1,1692803445198,NULL);
INSERT INTO `events` VALUES (37,1,21,1692803444968,'{\"type\":\"order.held\",\"order\":{\"no\":21,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692803504968,\"payments\":0}}','delivered',1692803445236,1,1692803445198,NULL);
INSERT INTO `events` VALUES (38,1,22,1692803445034,'{\"type\":\"order.held\",\"order\":{\"no\":22,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692803505034,\"payments\":0}}','delivered',1692803445236,1,1692803445198,NULL);
INSERT INTO `events` VALUES (39,5,1,1692803445179,'{\"type\":\"order.held\",\"order\":{\"no\":1,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806445179,\"payments\":0}}','delivered',1692803445407,1,1692803445381,NULL);
INSERT INTO `events` VALUES (40,5,NULL,1692803445974,'{\"type\":\"waitlist.joined\",\"entry\":{\"no\":1,\"state\":\"waiting\",\"place\":1}}','delivered',1692803446245,1,1692803446207,NULL);
INSERT INTO `events` VALUES (41,5,NULL,1692803446037,'{\"type\":\"waitlist.joined\",\"entry\":{\"no\":2,\"state\":\"waiting\",\"place\":2}}','delivered',1692803446246,1,1692803446207,NULL);
INSERT INTO `events` VALUES (42,5,NULL,1692803446077,'{\"type\":\"waitlist.joined\",\"entry\":{\"no\":3,\"state\":\"waiting\",\"place\":3}}','delivered',1692803446442,1,1692803446406,NULL);
INSERT INTO `events` VALUES (43,5,NULL,1692803446124,'{\"type\":\"waitlist.joined\",\"entry\":{\"no\":4,\"state\":\"waiting\",\"place\":4}}','delivered',1692803446442,1,1692803446406,NULL);
INSERT INTO `events` VALUES (44,5,NULL,1692803446162,'{\"type\":\"waitlist.left\",\"entry\":{\"no\":2,\"state\":\"left\",\"place\":null}}','delivered',1692803446442,1,1692803446406,NULL);
INSERT INTO `events` VALUES (45,5,1,1692803446199,'{\"type\":\"order.cancelled\",\"order\":{\"no\":1,\"version\":2,\"state\":\"cancelled\",\"reason\":\"cancelled_by_buyer\",\"pay_by_ms\":1692806445179,\"payments\":0}}','delivered',1692803446450,1,1692803446406,NULL);
INSERT INTO `events` VALUES (46,5,2,1692803446382,'{\"type\":\"order.held\",\"order\":{\"no\":2,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806446382,\"payments\":0}}','delivered',1692803446640,1,1692803446609,NULL);
INSERT INTO `events` VALUES (47,5,2,1692803446382,'{\"type\":\"waitlist.offered\",\"order\":{\"no\":2,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806446382,\"payments\":0}}','delivered',1692803446645,1,1692803446609,NULL);
INSERT INTO `events` VALUES (48,6,1,1692803446530,'{\"type\":\"order.held\",\"order\":{\"no\":1,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806446530,\"payments\":0}}','delivered',1692803446838,1,1692803446812,NULL);
INSERT INTO `events` VALUES (49,6,1,1692803446566,'{\"type\":\"order.cancelled\",\"order\":{\"no\":1,\"version\":2,\"state\":\"cancelled\",\"reason\":\"cancelled_by_buyer\",\"pay_by_ms\":1692806446530,\"payments\":0}}','delivered',1692803446838,1,1692803446812,NULL);
INSERT INTO `events` VALUES (50,6,2,1692803446610,'{\"type\":\"order.held\",\"order\":{\"no\":2,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806446610,\"payments\":0}}','delivered',1692803446839,1,1692803446812,NULL);
INSERT INTO `events` VALUES (51,6,2,1692803446642,'{\"type\":\"order.paid\",\"order\":{\"no\":2,\"version\":2,\"state\":\"paid\",\"pay_by_ms\":1692806446610,\"payments\":1}}','delivered',1692803446846,1,1692803446812,NULL);
INSERT INTO `events` VALUES (52,6,NULL,1692803446803,'{\"type\":\"waitlist.joined\",\"entry\":{\"no\":1,\"state\":\"waiting\",\"place\":1}}','delivered',1692803447052,1,1692803447006,NULL);
INSERT INTO `events` VALUES (53,6,NULL,1692803446899,'{\"type\":\"sale.settled\",\"sale\":{\"id\":\"settled\",\"title\":\"The sale called settled\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-23T15:10:46.850Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"first_come\",\"waitlist\":true,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null,\"status\":\"ended\",\"paused\":false,\"version\":8,\"created_at\":\"2023-08-23T15:10:46.454Z\",\"settled_at\":\"2023-08-23T15:10:46.899Z\",\"order_count\":2,\"blocked_count\":0,\"entries\":1,\"waiting\":0,\"draw\":null,\"items\":[{\"sku\":\"a\",\"name\":\"Item a\",\"price\":1000,\"list_price\":null,\"limit_per_buyer\":null,\"metadata\":null,\"total\":1,\"held\":0,\"sold\":1,\"available\":0,\"for_waitlist\":0}]}}','delivered',1692803447237,1,1692803447211,NULL);
INSERT INTO `events` VALUES (54,6,1,1692803447034,'{\"type\":\"order.refund_due\",\"order\":{\"no\":1,\"version\":3,\"state\":\"refund_due\",\"reason\":\"settled\",\"pay_by_ms\":1692806446530,\"payments\":1}}','delivered',1692803447241,1,1692803447211,NULL);
INSERT INTO `events` VALUES (55,1,21,1692803798504,'{\"type\":\"order.expired\",\"order\":{\"no\":21,\"version\":2,\"state\":\"expired\",\"pay_by_ms\":1692803504968,\"payments\":0}}','delivered',1692803798718,1,1692803798672,NULL);
INSERT INTO `events` VALUES (56,1,22,1692803798504,'{\"type\":\"order.expired\",\"order\":{\"no\":22,\"version\":2,\"state\":\"expired\",\"pay_by_ms\":1692803505034,\"payments\":0}}','delivered',1692803798719,1,1692803798672,NULL);
INSERT INTO `events` VALUES (57,7,NULL,1692803798684,'{\"type\":\"draw.frozen\",\"sale\":{\"id\":\"drawn\",\"title\":\"The sale called drawn\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-23T15:15:30Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"draw\",\"waitlist\":false,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null,\"status\":\"ended\",\"paused\":false,\"version\":10,\"created_at\":\"2023-08-23T15:10:47.102Z\",\"settled_at\":null,\"order_count\":0,\"blocked_count\":1,\"entries\":6,\"waiting\":0,\"draw\":{\"phase\":\"frozen\",\"beacon\":{\"type\":\"drand\",\"chain\":\"52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971\",\"round\":123},\"draws_at\":\"2023-08-23T15:15:33Z\",\"public_key\":\"77754c82e8d9ac943972288ecb4cc3e76f1b0e11528618381b4cd41c5c1b3ca4\",\"list_hash\":\"b3064c9c523380ec0115bdc836b0e0587d0c149a65383d0511acc37f6932ac8e\",\"frozen_at\":\"2023-08-23T15:16:38.684Z\",\"frozen_late\":true,\"reveal\":null,\"ranked\":0,\"winners\":0,\"decided_at\":null,\"waitlist_closed\":false},\"items\":[{\"sku\":\"a\",\"name\":\"Item a\",\"price\":1000,\"list_price\":null,\"limit_per_buyer\":null,\"metadata\":null,\"total\":2,\"held\":0,\"sold\":0,\"available\":2,\"for_waitlist\":0}]}}','delivered',1692803798917,1,1692803798880,NULL);
INSERT INTO `events` VALUES (58,7,1,1692803798897,'{\"type\":\"order.held\",\"order\":{\"no\":1,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806798897,\"payments\":0}}','delivered',1692803799105,1,1692803799078,NULL);
INSERT INTO `events` VALUES (59,7,1,1692803798897,'{\"type\":\"draw.won\",\"order\":{\"no\":1,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806798897,\"payments\":0}}','delivered',1692803799106,1,1692803799078,NULL);
INSERT INTO `events` VALUES (60,7,2,1692803798897,'{\"type\":\"order.held\",\"order\":{\"no\":2,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806798897,\"payments\":0}}','delivered',1692803799106,1,1692803799078,NULL);
INSERT INTO `events` VALUES (61,7,2,1692803798897,'{\"type\":\"draw.won\",\"order\":{\"no\":2,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806798897,\"payments\":0}}','delivered',1692803799106,1,1692803799078,NULL);
INSERT INTO `events` VALUES (62,7,NULL,1692803798897,'{\"type\":\"draw.decided\",\"sale\":{\"id\":\"drawn\",\"title\":\"The sale called drawn\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-23T15:15:30Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"draw\",\"waitlist\":false,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null,\"status\":\"ended\",\"paused\":false,\"version\":11,\"created_at\":\"2023-08-23T15:10:47.102Z\",\"settled_at\":null,\"order_count\":2,\"blocked_count\":1,\"entries\":6,\"waiting\":3,\"draw\":{\"phase\":\"decided\",\"beacon\":{\"type\":\"drand\",\"chain\":\"52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971\",\"round\":123},\"draws_at\":\"2023-08-23T15:15:33Z\",\"public_key\":\"77754c82e8d9ac943972288ecb4cc3e76f1b0e11528618381b4cd41c5c1b3ca4\",\"list_hash\":\"b3064c9c523380ec0115bdc836b0e0587d0c149a65383d0511acc37f6932ac8e\",\"frozen_at\":\"2023-08-23T15:16:38.684Z\",\"frozen_late\":true,\"reveal\":\"b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92\",\"ranked\":5,\"winners\":2,\"decided_at\":\"2023-08-23T15:16:38.897Z\",\"waitlist_closed\":false},\"items\":[{\"sku\":\"a\",\"name\":\"Item a\",\"price\":1000,\"list_price\":null,\"limit_per_buyer\":null,\"metadata\":null,\"total\":2,\"held\":2,\"sold\":0,\"available\":0,\"for_waitlist\":0}]}}','delivered',1692803799106,1,1692803799078,NULL);
INSERT INTO `events` VALUES (63,1,22,1692803799553,'{\"type\":\"order.paid\",\"order\":{\"no\":22,\"version\":3,\"state\":\"paid\",\"pay_by_ms\":1692803505034,\"payments\":1}}','delivered',1692803800110,1,1692803800098,NULL);
INSERT INTO `events` VALUES (64,1,23,1692803800871,'{\"type\":\"order.held\",\"order\":{\"no\":23,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806800871,\"payments\":0}}','pending',1692803802773,1,1692803801027,'the shop answered 503 Service Unavailable');
CREATE TABLE `items` (
  `sale_no` int unsigned NOT NULL,
  `sku` varbinary(128) NOT NULL,
  `position` int unsigned NOT NULL,
  `name` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  `price` bigint unsigned NOT NULL,
  `list_price` bigint unsigned DEFAULT NULL,
  `limit_per_buyer` int unsigned DEFAULT NULL,
  `metadata` text COLLATE utf8mb4_bin,
  `total` bigint unsigned DEFAULT NULL,
  `held` bigint unsigned NOT NULL,
  `sold` bigint unsigned NOT NULL,
  `for_waitlist` bigint unsigned NOT NULL DEFAULT '0',
  PRIMARY KEY (`sale_no`,`sku`),
  CONSTRAINT `never_oversold` CHECK (((`total` is null) or ((`held` + `sold`) <= `total`)))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `items` VALUES (1,0x61,0,'Item a',1000,1500,2,'{\"variant\":8841}',59,6,4,0);
INSERT INTO `items` VALUES (1,0x6C617374,2,'Item last',1000,NULL,NULL,NULL,1,1,0,0);
INSERT INTO `items` VALUES (1,0xE88CB62D31,1,'青瓷茶具 \"O\'Neil\" 🍵',1000,NULL,NULL,NULL,NULL,1,0,0);
INSERT INTO `items` VALUES (2,0x61,0,'Item a',1000,NULL,NULL,NULL,5,0,0,0);
INSERT INTO `items` VALUES (3,0x61,0,'Item a',1000,NULL,NULL,NULL,5,1,0,0);
INSERT INTO `items` VALUES (4,0x61,0,'Item a',1000,NULL,NULL,NULL,5,0,0,0);
INSERT INTO `items` VALUES (5,0x61,0,'Item a',1000,NULL,NULL,NULL,1,1,0,0);
INSERT INTO `items` VALUES (6,0x61,0,'Item a',1000,NULL,NULL,NULL,1,0,1,0);
INSERT INTO `items` VALUES (7,0x61,0,'Item a',1000,NULL,NULL,NULL,2,2,0,0);
INSERT INTO `items` VALUES (8,0x61,0,'Item a',1000,NULL,NULL,NULL,2,0,0,0);
CREATE TABLE `orders` (
  `sale_no` int unsigned NOT NULL,
  `order_no` bigint unsigned NOT NULL,
  `id` binary(16) NOT NULL,
  `buyer_key` binary(16) DEFAULT NULL,
  `state` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `reason` varchar(32) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL,
  `version` int unsigned NOT NULL,
  `created_at_ms` bigint NOT NULL,
  `pay_by_ms` bigint DEFAULT NULL,
  `order_lines` text COLLATE utf8mb4_bin NOT NULL,
  `metadata` text COLLATE utf8mb4_bin,
  `payments` mediumtext COLLATE utf8mb4_bin,
  `refusal` text COLLATE utf8mb4_bin,
  PRIMARY KEY (`sale_no`,`order_no`),
  UNIQUE KEY `by_id` (`id`),
  KEY `by_buyer` (`buyer_key`),
  KEY `by_deadline` (`sale_no`,`state`,`pay_by_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `orders` VALUES (1,1,0x018A22F1A29470A59D37F6312568EC6C,0x07B3632E13706C085AF2A11B05D6D1DD,'refund_due','sold_out',3,1692803375812,1692806375812,'[{\"sku\":\"last\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"past-stock\",\"amount\":null,\"received_at\":\"2023-08-23T15:10:44.921Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,2,0x018A22F1A2FD72F7B271B978B7C66D84,0x063F48545BDEFE20C815622869E2A154,'held',NULL,1,1692803375877,1692806375877,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,3,0x018A22F19A0A7171AA4A3E1580223C59,0x198AD9BE3EE3DF0DE8EC01779031D39F,'rejected','invalid_request',1,1692803441885,NULL,'[{\"sku\":\"withdrawn\",\"quantity\":1,\"price\":0}]',NULL,NULL,'{\"title\":\"Invalid request\",\"status\":400,\"code\":\"invalid_request\",\"detail\":\"lines[0].sku: the sale has no item \\\"withdrawn\\\"\"}');
INSERT INTO `orders` VALUES (1,4,0x018A22F19A0A7D3F9DAAB6C90B10BCBC,0x38A3723E828D8F973D2B44C8A9108830,'rejected','forbidden',1,1692803441885,NULL,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]',NULL,NULL,'{\"title\":\"Forbidden\",\"status\":403,\"code\":\"forbidden\",\"detail\":\"this account cannot take part in this sale\"}');
INSERT INTO `orders` VALUES (1,5,0x018A22F19A0A70318AB5309000566BDD,0x1AE4FE7C8944B8D91707510CFD49B9A2,'rejected','sold_out',1,1692803441885,NULL,'[{\"sku\":\"last\",\"quantity\":1,\"price\":1000}]',NULL,NULL,'{\"title\":\"Sold out\",\"status\":409,\"code\":\"sold_out\",\"detail\":\"not enough units are left of last\",\"skus\":[\"last\"],\"may_return\":true}');
INSERT INTO `orders` VALUES (1,6,0x018A22F19A0A755DB333CC84E8B366CC,0x063F48545BDEFE20C815622869E2A154,'rejected','limit_reached',1,1692803441885,NULL,'[{\"sku\":\"a\",\"quantity\":2,\"price\":1000}]',NULL,NULL,'{\"title\":\"Limit reached\",\"status\":409,\"code\":\"limit_reached\",\"detail\":\"a buyer may have at most 2 of a\"}');
INSERT INTO `orders` VALUES (1,7,0x018A22F19A5B74BE94C580E42863DABC,0xC331D6CEADA0278892F150418DEF2A73,'rejected','link_expired',1,1692803441885,NULL,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,'{\"title\":\"Link expired\",\"status\":410,\"code\":\"link_expired\",\"detail\":\"the link has expired and bought nothing; ask for a new one\"}');
INSERT INTO `orders` VALUES (1,8,0x018A22F2A9BD7FE8907A4D795042A1A1,0x3B97260D76D3D7DFA0C66CA08EC5AC15,'held',NULL,1,1692803443169,1692806443169,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000},{\"sku\":\"茶-1\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,9,0x018A22F2AA0F7965BA447E8865C367AB,0xED3E01069760F05497EAF4B7DCA12481,'held',NULL,2,1692803443224,1692853367000,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,10,0x018A22F2AA4F7E65B0A67E32C6C91718,0x6EDDB350EE75F88B62145025FD76C99A,'paid',NULL,3,1692803443299,1692806443299,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"payment-018a22f2-aa4f-7e65-b0a6-7e32c6c91718\",\"amount\":1000,\"received_at\":\"2023-08-23T15:10:43.332Z\"},{\"payment_id\":\"second-payment\",\"amount\":null,\"received_at\":\"2023-08-23T15:10:43.361Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,11,0x018A22F2AAB9758E971EB3DFE81A34B9,0x18DC2972C25F048A4A22E7E295DBD4EB,'shipped',NULL,3,1692803443406,1692806443406,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"payment-018a22f2-aab9-758e-971e-b3dfe81a34b9\",\"amount\":1000,\"received_at\":\"2023-08-23T15:10:43.447Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,12,0x018A22F2AB477AB4B4B96401A2492E17,0x3E0E18C9AC242F595F6D1C5CFA9074A0,'refunded','restocked',3,1692803443557,1692806443557,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"payment-018a22f2-ab47-7ab4-b4b9-6401a2492e17\",\"amount\":1000,\"received_at\":\"2023-08-23T15:10:43.599Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,13,0x018A22F2ABEA71D6B9052E020CA8E217,0x50846896D0460435EBD739B0027AAF0E,'refunded','written_off',3,1692803443713,1692806443713,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"payment-018a22f2-abea-71d6-b905-2e020ca8e217\",\"amount\":1000,\"received_at\":\"2023-08-23T15:10:43.771Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,14,0x018A22F2AC7670E1848C4D84F6A9908F,0x1E8FBBDA2700FA6BC499917F0F8EC35A,'cancelled','cancelled_by_buyer',2,1692803443851,1692806443851,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,15,0x018A22F2ACD877269EE24F55AE47AE84,0x06E250AFF6435662C7C6379E78D3F602,'cancelled','cancelled_by_operator',2,1692803443947,1692806443947,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,16,0x018A22F2AD66703CB46D3BFB1A4B5F01,0xDC94165B8C9B7BF1D334EC76183C1CFE,'refund_due','cancelled_by_operator',3,1692803444095,1692806444095,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"unwanted\",\"amount\":null,\"received_at\":\"2023-08-23T15:10:44.299Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,17,0x018A22F2ADE37728B46606D0A9270701,0x7E021B18B354D2BB3DADC3F4B49E8085,'refunded',NULL,4,1692803444219,1692806444219,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"unwanted-too\",\"amount\":null,\"received_at\":\"2023-08-23T15:10:44.318Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,18,0x018A22F2AEA57FA68F9BC7F280E80AC3,0xBAC0B3E73873E9E5FE303648547BE855,'refund_due','limit_reached',3,1692803444427,1692806444427,'[{\"sku\":\"a\",\"quantity\":2,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"past-limit\",\"amount\":null,\"received_at\":\"2023-08-23T15:10:44.586Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,19,0x018A22F2AF327598AA0DB4661D3484E2,0xBAC0B3E73873E9E5FE303648547BE855,'held',NULL,1,1692803444552,1692806444552,'[{\"sku\":\"a\",\"quantity\":2,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,20,0x018A22F2B056791EA5F605708F0FCAF0,0x410D35EE333AB9D243D857227E8D5EBB,'held',NULL,1,1692803444833,1692806444833,'[{\"sku\":\"last\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,21,0x018A22F2B0E07F8CB57CDC106673B210,0x43D4AE97A1FA436ED0BEAF2C3C6EBE73,'expired',NULL,2,1692803444968,1692803504968,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,22,0x018A22F2B11D7A498D6779A469CF61B6,0x679D71D1D3F5C19135D47B46C14317AE,'paid',NULL,3,1692803445034,1692803505034,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"late\",\"amount\":null,\"received_at\":\"2023-08-23T15:16:39.553Z\"}]',NULL);
INSERT INTO `orders` VALUES (1,23,0x018A22F81EF1792EA2F5216A2F250DA6,0xC2F05EA640412AEBA952C3F129B50341,'held',NULL,1,1692803800871,1692806800871,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (1,24,0x018A22F8212B75F6A6761710B3BE610E,0x23726DFC5E79B222F070DAA2816387C2,'paid',NULL,2,1692803801421,1692806801421,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"payment-018a22f8-212b-75f6-a676-1710b3be610e\",\"amount\":1000,\"received_at\":\"2023-08-23T15:16:41.459Z\"}]',NULL);
INSERT INTO `orders` VALUES (2,1,0x018A22F19A0A72B09C7416E61A095F5C,0xC4EA928F3815E369832395C1409A42F1,'rejected','paused',1,1692803441968,NULL,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]',NULL,NULL,'{\"title\":\"Paused\",\"status\":409,\"code\":\"paused\",\"detail\":\"the sale is paused\"}');
INSERT INTO `orders` VALUES (3,1,0x018A22F1A1ED7A1AA4AB111CD617ADA0,0x294EBBF37500F84A8663CE6076AF2016,'held',NULL,1,1692803375627,1692806375627,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (3,2,0x018A22F19A0A77FEB13299C614403A8D,0xD3C55D58FD42D4CF2BBE0A2BEDDCD643,'rejected','ended',1,1692803441972,NULL,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]',NULL,NULL,'{\"title\":\"Ended\",\"status\":409,\"code\":\"ended\",\"detail\":\"the sale ended at 2023-08-23T15:09:35.678Z\"}');
INSERT INTO `orders` VALUES (4,1,0x018A22F19A0A7730B3619826FA036AC7,0x63A508257233A376C971983ACD9781F2,'rejected','not_started',1,1692803441976,NULL,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]',NULL,NULL,'{\"title\":\"Not started\",\"status\":409,\"code\":\"not_started\",\"detail\":\"the sale starts at 2023-08-24T10:36:07Z\",\"now_ms\":1692803441976,\"starts_at\":\"2023-08-24T10:36:07Z\"}');
INSERT INTO `orders` VALUES (5,1,0x018A22F2B1AA767289D821FEDECC2856,0xCC3A8BC8FA5EB723E67E49745C19CCAE,'cancelled','cancelled_by_buyer',2,1692803445179,1692806445179,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (5,2,0x018A22F2B4D27604934540CC1EC19CC4,0xA01C05C156282D2E76A90E554CC2FE74,'held',NULL,1,1692803446382,1692806446382,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]',NULL,NULL,NULL);
INSERT INTO `orders` VALUES (6,1,0x018A22F2B6EA7E15B1C81E6A5CA2830C,0x822BA85CFC2FCF52E5301DAD4AC67A82,'refund_due','settled',3,1692803446530,1692806446530,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"past-settlement\",\"amount\":null,\"received_at\":\"2023-08-23T15:10:47.034Z\"}]',NULL);
INSERT INTO `orders` VALUES (6,2,0x018A22F2B7437535B2C9B8359E9AF74A,NULL,'paid',NULL,2,1692803446610,1692806446610,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}','[{\"payment_id\":\"payment-018a22f2-b743-7535-b2c9-b8359e9af74a\",\"amount\":1000,\"received_at\":\"2023-08-23T15:10:46.642Z\"}]',NULL);
INSERT INTO `orders` VALUES (7,1,0x018A22F2B9677360A6949B94A45B074D,0x100F31C05DABAC12A41559414B8B0D04,'held',NULL,1,1692803798897,1692806798897,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
INSERT INTO `orders` VALUES (7,2,0x018A22F2B99E7074AF67AB659C0A7B25,0xAA08BBF88AB63612EF81BA322F379134,'held',NULL,1,1692803798897,1692806798897,'[{\"sku\":\"a\",\"quantity\":1,\"price\":1000}]','{\"gift\":true}',NULL,NULL);
CREATE TABLE `outbox` (
  `id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `sale_no` int unsigned NOT NULL,
  `at_ms` bigint NOT NULL,
  `notes` longtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=61 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `outbox` VALUES (59,1,1692803801421,'[{\"type\":\"order.held\",\"order\":{\"no\":24,\"version\":1,\"state\":\"held\",\"pay_by_ms\":1692806801421,\"payments\":0}}]');
INSERT INTO `outbox` VALUES (60,1,1692803801459,'[{\"type\":\"order.paid\",\"order\":{\"no\":24,\"version\":2,\"state\":\"paid\",\"pay_by_ms\":1692806801421,\"payments\":1}}]');
CREATE TABLE `payment_ids` (
  `sale_no` int unsigned NOT NULL,
  `order_no` bigint unsigned NOT NULL,
  `payment_id` varbinary(255) NOT NULL,
  PRIMARY KEY (`sale_no`,`order_no`,`payment_id`),
  KEY `by_payment_id` (`payment_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `payment_ids` VALUES (1,22,0x6C617465);
INSERT INTO `payment_ids` VALUES (1,18,0x706173742D6C696D6974);
INSERT INTO `payment_ids` VALUES (6,1,0x706173742D736574746C656D656E74);
INSERT INTO `payment_ids` VALUES (1,1,0x706173742D73746F636B);
INSERT INTO `payment_ids` VALUES (1,10,0x7061796D656E742D30313861323266322D616134662D376536352D623061362D376533326336633931373138);
INSERT INTO `payment_ids` VALUES (1,11,0x7061796D656E742D30313861323266322D616162392D373538652D393731652D623364666538316133346239);
INSERT INTO `payment_ids` VALUES (1,12,0x7061796D656E742D30313861323266322D616234372D376162342D623462392D363430316132343932653137);
INSERT INTO `payment_ids` VALUES (1,13,0x7061796D656E742D30313861323266322D616265612D373164362D623930352D326530323063613865323137);
INSERT INTO `payment_ids` VALUES (6,2,0x7061796D656E742D30313861323266322D623734332D373533352D623263392D623833353965396166373461);
INSERT INTO `payment_ids` VALUES (1,24,0x7061796D656E742D30313861323266382D323132622D373566362D613637362D313731306233626536313065);
INSERT INTO `payment_ids` VALUES (1,10,0x7365636F6E642D7061796D656E74);
INSERT INTO `payment_ids` VALUES (1,16,0x756E77616E746564);
INSERT INTO `payment_ids` VALUES (1,17,0x756E77616E7465642D746F6F);
CREATE TABLE `places` (
  `sale_no` int unsigned NOT NULL,
  `entry_no` int unsigned NOT NULL,
  `rank_no` int unsigned NOT NULL,
  `state` varchar(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `won_draw` tinyint(1) NOT NULL,
  `item` smallint unsigned NOT NULL,
  `quantity` smallint unsigned NOT NULL,
  PRIMARY KEY (`sale_no`,`entry_no`),
  KEY `by_rank` (`sale_no`,`state`,`rank_no`,`item`,`quantity`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `places` VALUES (5,1,1,'won',0,0,1);
INSERT INTO `places` VALUES (5,2,2,'left',0,0,1);
INSERT INTO `places` VALUES (5,3,3,'waiting',0,0,1);
INSERT INTO `places` VALUES (5,4,4,'waiting',0,0,1);
INSERT INTO `places` VALUES (6,1,1,'waiting',0,0,1);
INSERT INTO `places` VALUES (7,1,1,'won',1,0,1);
INSERT INTO `places` VALUES (7,2,2,'won',1,0,1);
INSERT INTO `places` VALUES (7,3,3,'waiting',0,0,1);
INSERT INTO `places` VALUES (7,4,4,'waiting',0,0,1);
INSERT INTO `places` VALUES (7,5,5,'waiting',0,0,1);
CREATE TABLE `sales` (
  `sale_no` int unsigned NOT NULL AUTO_INCREMENT,
  `id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `gate_id` bigint unsigned NOT NULL,
  `terms` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `paused` tinyint(1) NOT NULL,
  `version` bigint unsigned NOT NULL,
  `order_count` bigint unsigned NOT NULL,
  `highest_limit` int unsigned NOT NULL,
  `created_at_ms` bigint NOT NULL,
  `settled_at_ms` bigint DEFAULT NULL,
  `blocked_count` int unsigned NOT NULL DEFAULT '0',
  `blocked_at_ms` bigint DEFAULT NULL,
  `entry_count` int unsigned NOT NULL DEFAULT '0',
  `waiting` int unsigned NOT NULL DEFAULT '0',
  `draw` text COLLATE utf8mb4_bin,
  `draw_secret` binary(32) DEFAULT NULL,
  `draw_prizes` mediumtext COLLATE utf8mb4_bin,
  PRIMARY KEY (`sale_no`),
  UNIQUE KEY `by_id` (`id`),
  KEY `by_settlement` (`settled_at_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=9 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `sales` VALUES (1,'drop',9026951401435813976,'{\"title\":\"The sale called drop\",\"description\":\"Two lines,\\nand a back\\\\slash\",\"image_url\":\"https://shop.example/drop.png\",\"checkout_url\":\"https://shop.example/checkout\",\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-24T15:09:27Z\",\"limit_per_buyer\":2,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":100,\"shards\":2,\"show_winners\":true,\"listed\":true,\"test\":false,\"mode\":\"first_come\",\"waitlist\":false,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null}',0,52,24,2,1692803372492,NULL,2,1692803375716,0,0,NULL,NULL,NULL);
INSERT INTO `sales` VALUES (2,'paused',5723565015333129246,'{\"title\":\"The sale called paused\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"JPY\",\"currency_exponent\":0,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-24T15:09:27Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"first_come\",\"waitlist\":false,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null}',1,3,1,1,1692803372892,NULL,0,NULL,0,0,NULL,NULL,NULL);
INSERT INTO `sales` VALUES (3,'closed',14018440442541987725,'{\"title\":\"The sale called closed\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-23T15:09:35.678Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"first_come\",\"waitlist\":false,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null}',0,4,2,1,1692803373042,NULL,0,NULL,0,0,NULL,NULL,NULL);
INSERT INTO `sales` VALUES (4,'later',15977564007419214188,'{\"title\":\"The sale called later\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-24T10:36:07Z\",\"ends_at\":\"2023-08-24T15:09:27Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":5,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":false,\"test\":true,\"mode\":\"first_come\",\"waitlist\":false,\"waitlist_size\":1000,\"turnstile\":true,\"invited_group\":\"members\",\"public_from\":\"2023-08-24T13:22:47Z\"}',0,3,1,1,1692803373291,NULL,0,NULL,0,0,NULL,NULL,NULL);
INSERT INTO `sales` VALUES (5,'queue',2417309454572816967,'{\"title\":\"The sale called queue\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-24T15:09:27Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"first_come\",\"waitlist\":true,\"waitlist_size\":10,\"turnstile\":false,\"invited_group\":null,\"public_from\":null}',0,9,2,1,1692803445124,NULL,0,NULL,4,2,NULL,NULL,NULL);
INSERT INTO `sales` VALUES (6,'settled',16872252541584886512,'{\"title\":\"The sale called settled\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-23T15:10:46.850Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"first_come\",\"waitlist\":true,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null}',0,9,2,1,1692803446454,1692803446899,0,NULL,1,0,NULL,NULL,NULL);
INSERT INTO `sales` VALUES (7,'drawn',6173992876631615455,'{\"title\":\"The sale called drawn\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-23T15:15:30Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"draw\",\"waitlist\":false,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null}',0,11,2,1,1692803447102,NULL,1,1692803447412,6,3,'{\"phase\":\"decided\",\"beacon\":{\"type\":\"drand\",\"chain\":\"52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971\",\"round\":123},\"draws_at\":\"2023-08-23T15:15:33Z\",\"public_key\":\"77754c82e8d9ac943972288ecb4cc3e76f1b0e11528618381b4cd41c5c1b3ca4\",\"list_hash\":\"b3064c9c523380ec0115bdc836b0e0587d0c149a65383d0511acc37f6932ac8e\",\"frozen_at\":\"2023-08-23T15:16:38.684Z\",\"frozen_late\":true,\"reveal\":\"b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92\",\"ranked\":5,\"winners\":2,\"decided_at\":\"2023-08-23T15:16:38.897Z\",\"waitlist_closed\":false}',0x0FB3C78D3D786A56E43B76B673F7A765216ECEF9C4FEFC65889998817C3CAEE8,'{\"sale\":\"drawn\",\"closes_at\":\"2023-08-23T15:15:30Z\",\"limit_per_buyer\":1,\"items\":[{\"sku\":\"a\",\"stock\":2,\"limit_per_buyer\":null}]}');
INSERT INTO `sales` VALUES (8,'lottery',10380398693406309347,'{\"title\":\"The sale called lottery\",\"description\":null,\"image_url\":null,\"checkout_url\":null,\"currency\":\"EUR\",\"currency_exponent\":2,\"starts_at\":\"2023-08-23T15:09:27Z\",\"ends_at\":\"2023-08-23T16:09:27Z\",\"limit_per_buyer\":1,\"pay_within_seconds\":3000,\"cooldown_seconds\":null,\"expected_buyers\":null,\"shards\":1,\"show_winners\":false,\"listed\":true,\"test\":false,\"mode\":\"draw\",\"waitlist\":false,\"waitlist_size\":1000,\"turnstile\":false,\"invited_group\":null,\"public_from\":null}',0,4,0,1,1692803800439,NULL,0,NULL,3,0,'{\"phase\":\"open\",\"beacon\":{\"type\":\"seed\",\"commitment\":\"0668d929b6019f8165bb0d6cf792bff7b0cb6ab8510edce6f86dc6e78b23d3a9\"},\"draws_at\":\"2023-08-23T16:09:27Z\",\"public_key\":\"7e1b026fc33a98028ac55b288092c695ca88133573834376a7ddca1680cdb566\",\"list_hash\":null,\"frozen_at\":null,\"frozen_late\":false,\"reveal\":null,\"ranked\":0,\"winners\":0,\"decided_at\":null,\"waitlist_closed\":false}',0x97EF93FA68EAC8E66D0AF9C80F692A927201EA5C580B4CC75B5478D5AC475D51,NULL);
CREATE TABLE `stock_changes` (
  `sale_no` int unsigned NOT NULL,
  `idempotency_key` varbinary(255) NOT NULL,
  `sku` varbinary(128) NOT NULL,
  `delta` bigint NOT NULL,
  `at_ms` bigint NOT NULL,
  PRIMARY KEY (`sale_no`,`idempotency_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `stock_changes` VALUES (1,0x6665776572,0x61,-5,1692803372871);
INSERT INTO `stock_changes` VALUES (1,0x6D6F7265,0x61,15,1692803372814);
