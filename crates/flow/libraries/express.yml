# Express, Fastify, Koa, NestJS, hapi, Egg and AWS Lambda.
language: javascript
types:
  router: ["{express,fastify,polka}()", "express.Router()", "fastify.{fastify,FastifyInstance}()"]
  request:
    - "$router.{get,post,put,patch,delete,all}(0)"
    - "{express,fastify,next}.{Request,FastifyRequest,NextApiRequest}()"
    - "@nestjs/common.{Req,Request}()"
    - "$koa.{request,req}"
    - "*.ctx.request"
  response:
    - "$router.{get,post,put,patch,delete,all}(1)"
    - "{express,fastify,next}.{Response,FastifyReply,NextApiResponse}()"
    - "@nestjs/common.{Res,Response}()"
    - "$response.{status,code,type,set,header,cookie}()"
    - $koa.response
  koa:
    - koa().use(0)
    - "koa-router().{get,post,put,patch,delete,all}(0)"
    - "@koa/router().{get,post,put,patch,delete,all}(0)"
    - "koa.{Context,ParameterizedContext}()"
  # Express sends a text as HTML, and Fastify as plain text.
  page: ["express.Response()", "express().{get,post,put,patch,delete,all}(1)", "$page.{status,cookie}()"]
  upload: [$request.file, "$request.files.*", "@nestjs/common.UploadedFile()"]
handlers:
  - parameters: [req|request, res|response]
    types: ["-", page]
  - parameters: [request, h]
    types: [request]
  - parameters: [ctx, next]
    types: [koa]
sources:
  request: ["$request.{body,query,payload}", $koa.query]
  request-text:
    - "$request.{params,cookies,signedCookies}"
    - $request.param()
    - "$upload.{originalname,name,buffer,data}"
    - "$koa.{params,querystring}"
    - $koa.cookies.get()
    - "*.ctx.{query,params}"
    - "*.{queryStringParameters,pathParameters}"
    - "@nestjs/common.{Body,Query,Param}()"
  request-header:
    - "$request.{get,header}()"
    - "$koa.{headers,header}"
    - $koa.get()
    - "@nestjs/common.Headers()"
  request-path: ["$request.{path,originalUrl}", "$koa.{path,url,originalUrl}"]
sinks:
  path-traversal:
    - call: ["$response.{sendFile,sendfile,download}", send]
      unless: [root]
    - call: ["$response.render", $upload.mv]
  open-redirect:
    - call: ["$response.{redirect,location}", $koa.redirect]
      arguments: ["*"]
  xss:
    - call: [$response.send]
      needs: joined
    - call: [$page.send]
      needs: piece
    - store: [$koa.body]
      needs: markup
inert: ["$response.*"]
validators:
  - "{joi,zod,yup,ajv,celebrate,valibot,superstruct,class-validator,express-validator}"
  - "{mongo-sanitize,express-mongo-sanitize}"
canaries:
  open-redirect:
    - app.js: |
        require("express")().get("/back", (ask, answer) => answer.redirect(ask.query.to));
    - app.js: |
        const Koa = require("koa");
        new Koa().use((context) => context.redirect(context.query.to));
  xss:
    - app.js: |
        require("express")().get("/", (req, res) => res.status(404).send(req.query.name));
    - app.ts: |
        import type { FastifyReply, FastifyRequest } from "fastify";
        export function greet(ask: FastifyRequest, answer: FastifyReply) {
          answer.type("text/html").send(`<p>${ask.params.name}</p>`);
        }
  path-traversal:
    - files.ts: |
        import { Controller, Get, Query } from "@nestjs/common";
        import { readFileSync } from "fs";
        @Controller()
        export class Files {
          @Get() read(@Query("name") name: string) {
            return readFileSync(`files/${name}`);
          }
        }
anti-canaries:
  xss:
    - app.js: |
        require("express")().post("/", (req, res) => res.send(req.body));
  open-redirect:
    - app.js: |
        require("express")().get("/back", (req, res) => res.redirect(`/users/${req.query.id}`));
  path-traversal:
    - app.js: |
        require("express")().post("/", (req, res) => res.sendFile(req.params.name, { root: "files" }));
