# Databases, HTTP clients, templates and serialisers.
language: javascript
types:
  sql:
    - "pg.{Pool,Client,PoolClient}()"
    - "pg.Pool().connect()"
    - "{mysql,mysql2,mariadb}.{createConnection,createPool}()"
    - "mysql2/promise.{createConnection,createPool}()"
    - "{sqlite3,sqlite}.{Database,open}()"
    - sqlite3.verbose().Database()
    - better-sqlite3()
    - "{sequelize,typeorm}.{Sequelize,DataSource,EntityManager}()"
    - sequelize()
  builder:
    - "*.createQueryBuilder()"
    - "$builder.{select,addSelect,from,where,andWhere,orWhere,leftJoin,leftJoinAndSelect,innerJoin,skip,take,orderBy}()"
  http: ["{axios,got,ky,needle,superagent,request,request-promise}", "{axios,ky}.create()"]
  collection: [mongoose.model(), "*.collection()"]
sinks:
  sql-injection:
    - call: ["$sql.{query,execute,exec,prepare,run,all,get,each}"]
      arguments: [0, sql, text]
    - call:
        - "*.{$queryRawUnsafe,$executeRawUnsafe,whereRaw,orWhereRaw,orderByRaw,havingRaw,joinRaw,groupByRaw}"
        - "knex().raw"
        - "{drizzle-orm,kysely}.sql.raw"
        - "@prisma/client.Prisma.raw"
        - postgres().unsafe
        - "$builder.{orderBy,addOrderBy,groupBy,having}"
        - sequelize.literal
    - call: ["*.{query,execute,raw}"]
      needs: sql
    - call: ["*.{literal,where,andWhere,orWhere}"]
      needs: joined
  nosql-injection:
    - call:
        - "$collection.{find,count,remove,update}"
        - "*.{findOne,findOneAndUpdate,findOneAndDelete,updateOne,updateMany,deleteOne,deleteMany,countDocuments}"
      inside: true
      unless: [where]
  code-injection:
    - store: ["*.$where"]
    - call:
        - "{ejs,pug,jade}.{render,compile}"
        - "{handlebars,dot}.{compile,template}"
        - nunjucks.renderString
        - "{lodash,underscore}.template"
        - "{safe-eval,eval}"
      remote-only: true
  ssrf:
    - call:
        - $http
        - "$http.{get,post,put,patch,delete,head,request,stream}"
        - "$global.{fetch,$fetch}"
        - "{node-fetch,cross-fetch,isomorphic-fetch}"
        - "{undici,ofetch}.{fetch,request,ofetch,$fetch}"
        - "{puppeteer,puppeteer-core}.launch().newPage().goto"
        - "playwright.{chromium,firefox,webkit}.launch().newPage().goto"
      arguments: [0, url, uri, baseURL]
    - call: ["http-proxy.{createProxyServer,createProxy}().{web,ws}"]
      arguments: [target]
  unsafe-deserialisation:
    - call: [node-serialize.unserialize, "{funcster,serialize-to-js}.{deepDeserialize,deserialize}", cryo.parse]
      remote-only: true
  prototype-pollution:
    - call: ["lodash.{setWith,updateWith}"]
      arguments: [1]
      remote-only: true
sanitisers:
  sql-injection: ["{mysql,mysql2,sqlstring}.{escape,escapeId,format}", pg-format]
  nosql-injection: [mongo-sanitize]
  all: ["*.ObjectId"]
guards:
  all: ["validator.{isInt,isNumeric,isUUID,isAlpha,isAlphanumeric,isMongoId,isIP,isIn}"]
wrappers: ["lodash.{memoize,once,debounce,throttle,cloneDeep,clone}", express-async-handler]
inert: ["jsonwebtoken.{sign,verify}", "{bcrypt,bcryptjs,argon2}.*", "drizzle-orm.*"]
canaries:
  sql-injection:
    - store.js: |
        const pool = new (require("pg").Pool)();
        exports.byName = (name) => pool.query(`SELECT id FROM items WHERE name = '${name}'`);
      app.js: |
        const store = require("./store");
        require("express")().post("/", async (req, res) => res.json(await store.byName(req.query.name)));
  nosql-injection:
    - app.js: |
        const User = require("mongoose").model("User");
        require("express")().post("/", async (req, res) => res.json(await User.findOne({ token: req.body.token })));
  unsafe-deserialisation:
    - app.js: |
        const { unserialize } = require("node-serialize");
        require("express")().post("/", (req, res) => res.json(unserialize(req.cookies.profile)));
anti-canaries:
  sql-injection:
    - app.js: |
        const pool = new (require("pg").Pool)();
        require("express")().post("/", (req, res) => pool.query("SELECT 1 FROM items WHERE name = $1", [req.query.name]));
  nosql-injection:
    - app.js: |
        const User = require("mongoose").model("User");
        require("express")().post("/", (req, res) => User.findOne({ token: String(req.body.token), name: { $eq: req.body.name } }));
  ssrf:
    - app.js: |
        require("express")().post("/", (req, res) => fetch(`https://api.example.com/users/${req.params.id}`));
  unsafe-deserialisation:
    - app.js: |
        require("express")().post("/", (req, res) => res.json(JSON.parse(req.cookies.profile)));
