# How JavaScript and TypeScript spell what the rules ask about. python.yml and rust.yml define the
# same names.
language: [javascript, typescript]
utils:
  code: {not: {kind: comment}}
  text:
    any:
      - kind: string
      - {kind: template_string, not: {has: {kind: template_substitution}}}
  literal:
    any: [{matches: text}, {kind: 'true'}, {kind: 'false'}, {kind: number}]
  call: {any: [{kind: call_expression}, {kind: new_expression}]}
  reference:
    any:
      - kind: identifier
      - kind: member_expression
      - kind: subscript_expression
      - {kind: call_expression, has: {field: function, matches: getter}}
  function:
    any:
      - kind: function_declaration
      - kind: function_expression
      - kind: arrow_function
      - kind: method_definition
  statement:
    any:
      - kind: expression_statement
      - kind: return_statement
      - kind: variable_declarator
      - kind: pair
  conversion:
    any:
      - {kind: arguments, inside: {matches: converter}}
      - matches: converter
  converter:
    kind: call_expression
    has: {field: function, regex: '^(Buffer\.from|String|.*[eE]ncoder(\(\))?\.encode)$'}
  getter:
    regex: '(?i)(^|\.)(get[a-z]*|[a-z_]*(env|config|setting|secret)[a-z_]*|optional[a-z]*|str|string|bool|boolean)$'
    not: {regex: '(?i)(^|\.)(set|stub|put|write|save|add|assert|warn|log|check|require|validate)[a-z_]*$'}

  argument-of(callee):
    inside:
      kind: arguments
      stopBy: {not: {matches: wrapper}}
      inside:
        any:
          - has: {field: function, matches: callee}
          - has: {field: constructor, matches: callee}
  call-of(callee):
    matches: call
    any:
      - has: {field: function, matches: callee}
      - has: {field: constructor, matches: callee}
  bound-to(name):
    any:
      - inside:
          field: value
          stopBy: {not: {matches: wrapper}}
          any:
            - {kind: variable_declarator, has: {field: name, matches: name}}
            - {kind: pair, has: {field: key, matches: name}}
            - matches: {field: {name: {matches: name}}}
      - inside:
          field: right
          stopBy: {not: {matches: wrapper}}
          kind: assignment_expression
          has: {field: left, matches: name}
  # The value that is used when the named setting is absent.
  default-for(name):
    any:
      - inside:
          field: right
          stopBy: {not: {matches: wrapper}}
          any:
            - all:
                - has: {field: operator, regex: '^(\|\||\?\?)=?$'}
                - any:
                    - has: {field: left, matches: name}
                    - has: {field: left, regex: '(?i)env|config|settings|opt'}
                      matches: {bound-to: {name: {matches: name}}}
            - {kind: object_assignment_pattern, has: {field: left, matches: name}}
            - {kind: assignment_pattern, inside: {kind: pair_pattern, has: {field: key, matches: name}}}
      - nthChild: {position: 1, reverse: true}
        inside: {matches: {parameter: {name: {matches: name}}}}
      - inside:
          kind: ternary_expression
          not: {any: [{has: {field: condition, matches: in-production}}, {has: {field: condition, matches: in-development}}]}
          any:
            - has: {field: consequence, all: [{matches: reference}, {matches: name}]}
            - has: {field: alternative, all: [{matches: reference}, {matches: name}]}
      - nthChild: {position: 2, ofRule: {matches: code}}
        follows: {stopBy: end, all: [{matches: text}, {matches: name}]}
        matches: {argument-of: {callee: {matches: getter}}}
      - inside:
          kind: arguments
          inside:
            has: {field: function, regex: '\.(default|catch)$'}
            inside: {kind: pair, stopBy: {matches: statement}, has: {field: key, matches: name}}
      - inside:
          kind: pair
          has: {field: key, regex: '^default(Value)?$'}
          inside: {kind: pair, stopBy: {matches: statement}, has: {field: key, matches: name}}
      - inside:
          kind: assignment_expression
          has: {field: left, pattern: $ASSIGNED, any: [{matches: name}, {matches: {declared-as: {value: {matches: name, not: {matches: text}}}}}]}
          inside:
            kind: if_statement
            stopBy: {matches: function}
            has: {field: condition, matches: {lacks: {setting: {pattern: $ASSIGNED}}}}
  declared-as(value):
    kind: identifier
    pattern: $DECLARED
    inside:
      stopBy: end
      has:
        any: [{kind: lexical_declaration}, {kind: variable_declaration}, {kind: export_statement}]
        has:
          stopBy: {kind: variable_declarator}
          kind: variable_declarator
          all: [{has: {field: name, pattern: $DECLARED}}, {has: {field: value, matches: value}}]
  in-function(name):
    inside:
      stopBy: {kind: function_declaration}
      matches: function
      any: [{has: {field: name, matches: name}}, {matches: {bound-to: {name: {matches: name}}}}]

  choice: {kind: if_statement}
  negation: {kind: unary_expression, has: {field: operator, regex: '^!$'}}
  both: {kind: binary_expression, has: {field: operator, regex: '^&&$'}}
  either: {kind: binary_expression, has: {field: operator, regex: '^\|\|$'}}
  measure-of(setting):
    any:
      - matches: setting
      - {kind: unary_expression, regex: '^typeof', has: {matches: setting}}
      - {kind: member_expression, regex: '\.(length|size)$', has: {field: object, matches: setting}}
  absent(setting):
    kind: binary_expression
    regex: '^[^&|]*[^!=]===? *(undefined|null|0|.undefined.|[\x22\x27]{2})$'
    has: &measured {field: left, matches: {measure-of: {setting: {matches: setting}}}}
  present(setting):
    any:
      - matches: {measure-of: {setting: {matches: setting}}}
      - kind: binary_expression
        regex: '^[^&|]*(!==?|>) *(undefined|null|0|[\x22\x27]{2})$'
        has: *measured
  # The branch that is taken when a condition holds, and the one when it does not.
  when(condition):
    inside: {field: consequence, has: {field: condition, matches: condition}}
  unless(condition):
    any:
      - inside: {kind: else_clause, inside: {has: {field: condition, matches: condition}}}
      - inside: {field: alternative, kind: ternary_expression, has: {field: condition, matches: condition}}
  conditional:
    inside:
      stopBy: {matches: function}
      any:
        - kind: if_statement
        - kind: ternary_expression
        - kind: switch_case
        - {kind: binary_expression, has: {field: operator, regex: '^&&$'}}
  outside-production:
    inside:
      stopBy: end
      any:
        - {kind: binary_expression, all: [{has: {field: operator, regex: '^&&$'}}, {has: {field: left, matches: in-development}}]}
        - matches: {when: {condition: {matches: in-development}}}
        - matches: {unless: {condition: {matches: in-production}}}
        - {kind: function_declaration, has: {field: name, regex: 'Testing([A-Z]|$)|E2[Ee]|ForTests?$'}}
        - follows:
            stopBy: end
            kind: if_statement
            inside: {kind: statement_block}
            all:
              - has: {field: condition, matches: in-production}
              - has: {field: consequence, regex: '^\{?\s*(throw|return)'}
  # A check nearby stops a production server that lacks a secret.
  refused-in-production:
    inside:
      stopBy: end
      has:
        kind: if_statement
        regex: '(?is)secret|key|token|password'
        all:
          - has: {field: condition, regex: '(?i)prod'}
          - has: {field: consequence, regex: 'throw |process\.exit'}
