# Frameworks that are built on the web's own Request: Hono, Next.js, SvelteKit, Remix and Nuxt.
language: javascript
types:
  web-request:
    - $global.Request()
    - next/server.NextRequest()
    - "$event.request"
    - $hono.req.raw
  event: ["@sveltejs/kit.{RequestEvent,ServerLoadEvent}()", $hook.event]
  hono: ["hono.Hono().{get,post,put,patch,delete,all,use}(0)", hono.Context()]
  nitro: ["#imports", nitropack/runtime]
  h3: ["{h3,$global,$nitro}.{defineEventHandler,defineCachedEventHandler,eventHandler}(0)", h3.H3Event()]
  request: [$next-context.req, $h3.node.req]
  address: ["$event.url", $web-request.nextUrl]
handlers:
  - file: route.|middleware.|proxy.
    function: GET|POST|PUT|PATCH|DELETE|middleware|proxy
    types: [web-request, next-context]
  - file: page.|layout.
    function: Page|Layout|generateMetadata
    types: [next-context]
  - function: getServerSideProps
    types: [next-context]
  - file: +server.
    function: GET|POST|PUT|PATCH|DELETE|fallback
    types: [event]
  - file: +page.server.|+layout.server.
    types: [event]
  - file: hooks.server.
    function: handle
    types: [hook]
sources:
  request: ["$web-request.json()", $hono.req.json()]
  request-text:
    - "$web-request.{text,formData}()"
    - "$web-request.cookies.get()"
    - "$address.{searchParams,search}"
    - "$event.params"
    - $h3.context.params
    - $event.cookies.get()
    - "$next-context.{params,query,searchParams}"
    - "$hono.req.{query,queries,param,text,parseBody,formData}()"
    - "h3.{getQuery,getRouterParam,getRouterParams,getCookie,readBody}()"
    - "$global.{getQuery,getRouterParam,readBody}()"
  request-header: [$web-request.headers, $hono.req.header(), "h3.{getHeader,getRequestHeader}()"]
  request-path: [$web-request.url, $address.pathname, "$hono.req.{url,path}", h3.getRequestURL()]
sinks:
  open-redirect:
    - call: [$hono.redirect, next/navigation.redirect, next/server.NextResponse.redirect, $global.Response.redirect]
    - call: ["@sveltejs/kit.redirect", h3.sendRedirect]
      arguments: [1]
  xss:
    - call: [$hono.html, hono/html.raw]
      needs: joined
    - call: [$global.Response]
      needs: markup
canaries:
  ssrf:
    - app/api/route.ts: |
        export async function POST(request) {
          const { address } = await request.json();
          return fetch(address);
        }
  open-redirect:
    - src/routes/+page.server.ts: |
        import { redirect } from "@sveltejs/kit";
        export const load = ({ url }) => redirect(303, url.searchParams.get("next"));
  xss:
    - app.ts: |
        import { Hono } from "hono";
        new Hono().get("/", (c) => c.html("<h1>" + c.req.query("title") + "</h1>"));
anti-canaries:
  open-redirect:
    - middleware.ts: |
        import { NextResponse } from "next/server";
        export const middleware = (request) => NextResponse.redirect(new URL("/login", request.url));
