# How Python spells what the rules ask about. See script.yml.
language: [python]
utils:
  code: {not: {kind: comment}}
  text:
    kind: string
    not: {any: [{has: {kind: interpolation}}, {inside: {kind: expression_statement}}]}
  literal:
    any: [{matches: text}, {kind: 'true'}, {kind: 'false'}, {kind: integer}]
  call: {kind: call}
  reference:
    any:
      - kind: identifier
      - kind: attribute
      - kind: subscript
      - {kind: call, has: {field: function, matches: getter}}
  function: {kind: function_definition}
  statement:
    any: [{kind: expression_statement}, {kind: return_statement}, {kind: pair}]
  wrapper:
    any:
      - kind: parenthesized_expression
      - {kind: argument_list, inside: {matches: converter}}
      - {kind: attribute, regex: '\.encode$'}
      - matches: converter
  converter:
    kind: call
    has: {field: function, regex: '^(Secret(Str|Bytes)?|bytes|str)$|\.encode$'}
  getter:
    regex: '(?i)(^|\.)(get[a-z_]*|setdefault|pop|[a-z_]*(env|config|setting|secret)[a-z_]*|env\.[a-z]+)$'
    not: {regex: '(?i)(^|\.)(set_?[ecs]|put|write|save|add|assert|warn|log|check|require|validate|getpass)[a-z_]*$'}

  argument-of(callee):
    inside:
      kind: argument_list
      stopBy: {not: {any: [{matches: wrapper}, {kind: keyword_argument}]}}
      inside: {has: {field: function, matches: callee}}
  call-of(callee):
    kind: call
    has: {field: function, matches: callee}
  bound-to(name):
    not: {inside: {kind: class_definition, stopBy: end, has: {field: superclasses, regex: 'Enum|Choices'}}}
    any:
      - inside:
          field: right
          stopBy: {not: {matches: wrapper}}
          kind: assignment
          has: {field: left, matches: name}
      - inside:
          field: value
          stopBy: {not: {matches: wrapper}}
          any:
            - {kind: keyword_argument, has: {field: name, matches: name}}
            - {kind: pair, has: {field: key, matches: name}}
  default-for(name):
    any:
      - inside:
          field: right
          stopBy: {not: {matches: wrapper}}
          any:
            - kind: boolean_operator
              all:
                - has: {field: operator, regex: '^or$'}
                - any:
                    - has: {field: left, matches: name}
                    - has: {field: left, regex: '(?i)env|config|settings'}
                      matches: {bound-to: {name: {matches: name}}}
            - kind: assignment
              has: {field: left, pattern: $ASSIGNED, any: [{matches: name}, {matches: {declared-as: {value: {matches: name, not: {matches: text}}}}}]}
              inside:
                stopBy: {matches: function}
                any:
                  - {kind: except_clause, regex: '^except .?KeyError'}
                  - {kind: if_statement, has: {field: condition, matches: {lacks: {setting: {pattern: $ASSIGNED}}}}}
                  - {kind: class_definition, has: {field: superclasses, regex: 'Settings'}}
      - inside:
          field: value
          any: [{kind: default_parameter}, {kind: typed_default_parameter}]
          has: {field: name, matches: name}
      - inside:
          kind: conditional_expression
          not: {has: {nthChild: {position: 2, ofRule: {matches: code}}, any: [{matches: in-production}, {matches: in-development}]}}
          has: {not: {nthChild: {position: 2, ofRule: {matches: code}}}, all: [{matches: reference}, {matches: name}]}
      - any:
          - {nthChild: {position: 2, ofRule: {matches: code}}, inside: {kind: argument_list}}
          - {nthChild: {position: 3, ofRule: {matches: code}}, inside: {inside: {regex: '^getattr'}}}
          - inside: {kind: keyword_argument, regex: '^(default|fallback)'}
        inside:
          kind: call
          stopBy: {kind: call}
          any:
            - all:
                - has: {field: function, any: [{matches: getter}, {regex: '(add_argument|[oO]ption)$'}]}
                - has:
                    field: arguments
                    has: {all: [{matches: text}, {matches: name}], precedes: {stopBy: end, regex: '^[^)]'}}
                - any: [{has: {field: function, matches: getter}}, {regex: 'default\s*='}]
            - has: {field: function, all: [{matches: getter}, {regex: '(?i)env|^config$'}]}
              matches: {bound-to: {name: {matches: name}}}
        not: {inside: {kind: keyword_argument, not: {regex: '^(default|fallback)'}}}
      - any:
          - {nthChild: {position: 1, ofRule: {matches: code}}, inside: {kind: argument_list}}
          - inside: {kind: keyword_argument, regex: '^default'}
        inside:
          kind: call
          stopBy: {kind: call}
          regex: '^([a-z]+\.)?[fF]ield\('
          matches: {bound-to: {name: {matches: name}}}
  declared-as(value):
    kind: identifier
    pattern: $DECLARED
    inside:
      stopBy: end
      has:
        kind: expression_statement
        has:
          kind: assignment
          all: [{has: {field: left, pattern: $DECLARED}}, {has: {field: right, matches: value}}]
  in-function(name):
    inside: {stopBy: {matches: function}, matches: function, has: {field: name, matches: name}}

  choice: {kind: if_statement}
  negation: {kind: not_operator}
  both: {kind: boolean_operator, has: {field: operator, regex: '^and$'}}
  either: {kind: boolean_operator, has: {field: operator, regex: '^or$'}}
  measure-of(setting):
    any:
      - matches: setting
      - {kind: call, regex: '^len\(', has: {field: arguments, has: {matches: setting}}}
  absent(setting):
    kind: comparison_operator
    regex: '(is|==) (None|0|[\x22\x27]{2})$'
    has: &measured {nthChild: {position: 1, ofRule: {matches: code}}, matches: {measure-of: {setting: {matches: setting}}}}
  present(setting):
    any:
      - matches: {measure-of: {setting: {matches: setting}}}
      - {kind: comparison_operator, regex: '(is not|!=|>) (None|0|[\x22\x27]{2})$', has: *measured}
  when(condition):
    any:
      - inside: {field: consequence, has: {field: condition, matches: condition}}
      - {nthChild: {position: 1, ofRule: {matches: code}}, inside: {kind: conditional_expression, has: {nthChild: {position: 2, ofRule: {matches: code}}, matches: condition}}}
  unless(condition):
    any:
      - inside: {kind: else_clause, inside: {has: {field: condition, matches: condition}}}
      - {nthChild: {position: 3, ofRule: {matches: code}}, inside: {kind: conditional_expression, has: {nthChild: {position: 2, ofRule: {matches: code}}, matches: condition}}}
  conditional:
    inside:
      stopBy: {matches: function}
      any:
        - {kind: if_statement, not: {has: {field: condition, regex: '__name__'}}}
        - kind: conditional_expression
  outside-production:
    inside:
      stopBy: end
      any:
        - {kind: class_definition, has: {field: name, regex: '^(Dev(elop|Config|Settings|$)|Test|Local|Debug)'}}
        - matches: {when: {condition: {matches: in-development}}}
        - matches: {unless: {condition: {matches: in-production}}}
        - follows:
            stopBy: end
            kind: if_statement
            inside: {kind: block}
            all:
              - has: {field: condition, matches: in-production}
              - has: {field: consequence, regex: '^(raise|return)'}
  refused-in-production:
    inside:
      stopBy: end
      has:
        kind: if_statement
        regex: '(?is)secret|key|token|password'
        all:
          - has: {field: condition, regex: '(?i)prod|not [a-z.]*debug'}
          - has: {field: consequence, regex: 'raise |sys\.exit'}
