# Django and Django REST framework.
language: python
types:
  request: ["*.request", "django.urls.{path,re_path}(0)", "django.http.HttpRequest()", "rest_framework.request.Request()"]
  view:
    - "django.views.View()"
    - "django.views.generic.*()"
    - "django.views.generic.{base,detail,list,edit}.*()"
    - "rest_framework.{views,generics,viewsets}.*()"
  redirect: [django.shortcuts.redirect, "django.http.{HttpResponseRedirect,HttpResponsePermanentRedirect}"]
handlers:
  - parameters: [request]
    types: [request]
routes: ["django.urls.{path,re_path}", django.conf.urls.url]
sources:
  request-text:
    - "$request.{GET,POST,COOKIES,query_params}"
    - $view.kwargs
    - "django.forms.{Form,ModelForm}().cleaned_data"
  request-header: [$request.META, django.http.HttpRequest().headers]
  request-path: ["$request.{get_full_path,build_absolute_uri}()", $request.path_info]
  # Django keeps only the last part of an upload's name, but its content is the sender's.
  request-file: [$request.FILES]
sinks:
  sql-injection:
    - call: ["*.objects.raw", "django.db.models.expressions.RawSQL", django.db.connection.cursor().execute]
    - call: ["*.extra"]
      arguments: [select, where, tables, order_by]
      inside: true
  open-redirect:
    - call: [$redirect]
    - store: ["*.Location"]
  code-injection:
    - call: [django.template.Template]
      remote-only: true
  xss:
    - call: ["django.http.{HttpResponse,HttpResponseNotFound,HttpResponseBadRequest,HttpResponseForbidden}"]
      unless: [content_type]
      needs: piece
    - call: [django.http.HttpResponse]
      needs: markup
    - call: ["django.utils.{safestring,html}.mark_safe"]
      remote-only: true
sanitisers:
  xss: ["django.utils.html.{escape,conditional_escape,strip_tags,escapejs}"]
  open-redirect: [django.utils.http.escape_leading_slashes]
  open-redirect, ssrf, xss: ["django.utils.http.{urlencode,urlquote}"]
guards:
  open-redirect: ["django.utils.http.{url_has_allowed_host_and_scheme,is_safe_url}"]
inert:
  - "django.shortcuts.{get_object_or_404,get_list_or_404,render}"
  - "django.urls.{reverse,reverse_lazy}"
  - "django.template.loader.*"
  - "django.utils.html.{format_html,format_html_join}"
  - "django.contrib.auth.*"
  - "django.core.{signing,cache,paginator}.*"
canaries:
  sql-injection:
    - shop/views.py: |
        from django.http import HttpRequest
        from .models import Item
        def search(request: HttpRequest):
            return Item.objects.raw("SELECT * FROM item WHERE name = '%s'" % request.GET["name"])
  open-redirect:
    - views.py: |
        from django.http import HttpRequest
        from django.shortcuts import redirect
        def sign_in(request: HttpRequest):
            return redirect(request.POST.get("next", "/"))
  path-traversal:
    - urls.py: |
        from django.urls import path
        def page(request, name):
            return open("pages/" + name).read()
        urlpatterns = [path("pages/<path:name>", page)]
anti-canaries:
  sql-injection:
    - shop/views.py: |
        from django.http import HttpRequest
        from .models import Item
        def search(request: HttpRequest):
            return Item.objects.raw("SELECT * FROM item WHERE name = %s", [request.GET["name"]])
  open-redirect:
    - views.py: |
        from django.shortcuts import redirect
        from django.utils.http import url_has_allowed_host_and_scheme
        def sign_in(request):
            target = request.POST.get("next")
            if not url_has_allowed_host_and_scheme(target, {request.get_host()}):
                target = "/"
            return redirect(target)
  path-traversal:
    - urls.py: |
        from django.urls import path
        def page(request, name):
            return open("pages/" + name).read()
        urlpatterns = [path("pages/<slug:name>", page)]
