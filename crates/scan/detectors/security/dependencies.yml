id: dependencies
class: S11
band: deterministic
severity: medium
engine: dependencies
files:
  - "**/{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,yarn.lock,bun.lock,bun.lockb,deno.lock}"
  - "**/{uv.lock,*.py.lock,poetry.lock,pdm.lock,Pipfile.lock,pylock.toml,pylock.*.toml,Cargo.lock}"
  - "**/*requirements*.{txt,in,pip,lock}"
  - "**/*{requirement,constraint,reqs}*.{txt,pip}"
  - "**/{requirements*,*requirements,constraints,reqs}/**/*.{txt,in,pip}"
  - "**/{package.json,deno.json,deno.jsonc,pyproject.toml,Pipfile,setup.py,setup.cfg,Cargo.toml}"
  # These are only named as not checked.
  - "**/{environment.yml,environment.yaml,conda-lock.yml,pixi.toml,pixi.lock,bower.json}"
  - "**/{go.mod,Gemfile,composer.json,pom.xml,build.gradle,build.gradle.kts,build.sbt,*.csproj}"
  - "**/{mix.exs,pubspec.yaml,Package.swift,Podfile,conanfile.txt,vcpkg.json}"
resolution: Replace the package, or make sure that the affected code is never reached.
canaries:
  - requirements.txt: |
      canary_seed==1.4.0
    .osv/CANARY-1.json: &advisory |
      {"id": "CANARY-1", "affected": [{
        "package": {"ecosystem": "PyPI", "name": "canary-seed"},
        "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "1.10"}]}]
      }]}
anti-canaries:
  - requirements.txt: |
      canary_seed==1.10.0
    .osv/CANARY-1.json: *advisory
