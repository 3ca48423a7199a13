# The DOM, jQuery, React, Vue and Svelte. `$html` is how `v-html` and `{@html}` are read.
language: javascript
types:
  location: [$global.location, $global.document.location]
  jquery: ["$global.{$,jQuery}", jquery]
sources:
  page:
    - "$location.{hash,search}"
    - "$global.document.referrer"
    - "vue-router.useRoute().{query,params,hash}"
    - "*.$route.{query,params,hash}"
    - "{react-router,react-router-dom}.{useParams,useSearchParams}()"
    - "next/navigation.{useParams,useSearchParams}()"
    - next/router.useRouter().query
    - "$app/state.page.url.{searchParams,hash}"
sinks:
  xss:
    - store: ["*.{innerHTML,outerHTML,__html,srcdoc}"]
    - call: ["$global.document.{write,writeln}", $global.$html, "*.{createContextualFragment,bypassSecurityTrustHtml}", domify, min-dom.domify]
    - call: ["*.insertAdjacentHTML"]
      arguments: [1]
    - call: ["$jquery().{html,append,prepend,before,after,replaceWith,wrap}"]
    - call: [$jquery, "*.html"]
      needs: markup
  open-redirect:
    - store: [$location.href, $global.location]
    - call: ["$location.{assign,replace}"]
sanitisers:
  xss:
    - "{dompurify,isomorphic-dompurify}.sanitize"
    - "{sanitize-html,escape-html,xss}"
    - "{he,html-entities}.{encode,escape}"
canaries:
  xss:
    - page.js: |
        document.querySelector("h1").innerHTML = location.hash.slice(1);
    - Note.vue: |
        <template><p v-html="note" /></template>
        <script setup>
        import { useRoute } from "vue-router";
        const note = useRoute().query.note;
        </script>
    - Note.svelte: |
        <script>
          const note = new URLSearchParams(location.search).get("note");
        </script>
        <p>{@html note}</p>
    - Note.jsx: |
        import { useParams } from "react-router";
        export const Note = () => <p dangerouslySetInnerHTML={{ __html: useParams().note }} />;
anti-canaries:
  xss:
    - page.js: |
        import DOMPurify from "dompurify";
        document.querySelector("h1").innerHTML = DOMPurify.sanitize(location.hash);
        document.querySelector("h2").textContent = location.hash;
