openapi: 3.1.0
info:
  title: judge
  version: "1"
  description: >-
    Judges programs on whole problems. Where the server has no JUDGE_TOKEN, clients need no secret.
    The operator's secret also counts as a client's.
security: [{ client: [] }, { bearer: [] }]

paths:
  /api/v1/openapi.json:
    get:
      operationId: describe
      summary: This document
      security: []
      responses:
        "200": { description: The document, content: { application/json: { schema: { type: object } } } }
        default: &refusal { $ref: "#/components/responses/Refusal" }

  /api/v1/languages:
    get:
      operationId: listLanguages
      summary: The installed languages
      responses:
        "200":
          description: The languages
          content:
            application/json:
              schema:
                type: object
                required: [languages]
                properties:
                  languages: { type: array, items: { $ref: "#/components/schemas/Language" } }
        default: *refusal

  /api/v1/problems:
    get:
      operationId: listProblems
      summary: The problems on offer
      responses:
        "200":
          description: The problems by name, without statements and samples
          content:
            application/json:
              schema:
                type: object
                required: [problems]
                properties:
                  problems: { type: array, items: { $ref: "#/components/schemas/Problem" } }
        default: *refusal

  /api/v1/problems/{name}:
    parameters: [{ name: name, in: path, required: true, schema: { type: string } }]
    get:
      operationId: getProblem
      summary: A problem with its statement and samples
      responses:
        "200":
          description: The problem
          content: &problem { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
        default: *refusal
    put:
      operationId: uploadProblem
      summary: Offer a zipped package, in place of any upload of this name
      description: >-
        A name is 1 to 64 letters, digits, `-` or `_`. The answer comes once the tests are generated
        and the checkers are built.
      security: &operator [{ operator: [] }, { bearer: [] }]
      requestBody: { required: true, content: { application/zip: {} } }
      responses:
        "200": { description: It replaced an upload, content: *problem }
        "201": { description: It is new, content: *problem }
        default: *refusal
    delete:
      operationId: deleteProblem
      summary: Delete an uploaded problem; its submissions stay
      security: *operator
      responses:
        "204": { description: It is deleted }
        default: *refusal

  /api/v1/submissions:
    get:
      operationId: listSubmissions
      summary: The submissions, the newest first
      security: *operator
      parameters:
        - { name: problem, in: query, schema: { type: string } }
        - { name: page, in: query, schema: { type: integer, minimum: 1, default: 1 } }
        - { name: per_page, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 20 } }
      responses:
        "200":
          description: One page, without reports and files
          content:
            application/json:
              schema:
                type: object
                required: [submissions, total]
                properties:
                  submissions: { type: array, items: { $ref: "#/components/schemas/Submission" } }
                  total: { type: integer }
        default: *refusal
    post:
      operationId: submit
      summary: Queue a program
      parameters:
        - { name: wait, in: query, description: Answer only when it is judged, schema: { type: boolean } }
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Program" } } }
      responses:
        "201":
          description: It is stored. Without `wait`, the answer holds only its id.
          content: &submission { application/json: { schema: { $ref: "#/components/schemas/Submission" } } }
        default: *refusal

  /api/v1/submissions/{id}:
    parameters: &id [{ name: id, in: path, required: true, schema: { type: string, format: uuid } }]
    get:
      operationId: getSubmission
      summary: Its status, and its report once it is done
      responses:
        "200": { description: The submission, content: *submission }
        default: *refusal
    delete:
      operationId: deleteSubmission
      summary: Cancel and delete it
      security: *operator
      responses:
        "204": { description: It is deleted }
        default: *refusal

  /api/v1/submissions/{id}/events:
    parameters: *id
    get:
      operationId: followSubmission
      summary: Follow it as server-sent events
      description: >-
        `status` has `{"status"}`, which is `queued` or `running`. `test` has a TestResult; they come
        in order, and from the first on every connection. `done` has the Submission, and is the last.
        A stream that ends without it was cut off by the server's stop.
      responses:
        "200": { description: The events, content: { text/event-stream: {} } }
        default: *refusal

  /api/v1/submissions/{id}/cancel:
    parameters: *id
    post:
      operationId: cancelSubmission
      summary: Stop judging it; a finished one stays as it is, and only the operator may stop a rejudge
      responses:
        "200": { description: The submission, content: *submission }
        default: *refusal

  /api/v1/submissions/{id}/rejudge:
    parameters: *id
    post:
      operationId: rejudgeSubmission
      summary: Forget its result, and judge it on the problem as that is now
      security: *operator
      responses:
        "202": { description: It is queued. The answer holds only its id., content: *submission }
        default: *refusal

components:
  securitySchemes:
    client: { type: apiKey, in: header, name: X-Auth-Token, description: JUDGE_TOKEN }
    operator: { type: apiKey, in: header, name: X-Auth-User, description: JUDGE_ADMIN_TOKEN }
    bearer: { type: http, scheme: bearer, description: Whichever of the two secrets the route needs }

  responses:
    Refusal:
      description: >-
        400 malformed; 401 no secret; 403 not the operator, or a foreign host or origin; 404 unknown;
        408 too slow; 409 not in that state; 413 too large; 415 multipart; 422 a program or package
        that cannot be used; 500 the server's fault; 503 busy, with Retry-After.
      content:
        application/json:
          schema: { type: object, required: [error], properties: { error: { type: string } } }

  schemas:
    Language:
      type: object
      required: [id, name, version, extensions]
      properties:
        id: { type: string }
        name: { type: string }
        version: { type: [string, "null"] }
        extensions: { type: array, items: { type: string } }

    Problem:
      type: object
      required: [name, title, interactive, time_limit_ms, memory_limit_mib, tests_total]
      properties:
        name: { type: string }
        title: { type: string }
        kind: { type: string, description: "batch, interactive, communication, two-steps, output-only, unit-tests or sealed-tests" }
        interactive: { type: boolean, description: Whether a solution talks to an interactor or a manager }
        io_files: { type: array, items: { type: string }, description: The files that stand for stdin and stdout }
        time_limit_ms: { type: number }
        memory_limit_mib: { type: integer }
        tests_total: { type: integer }
        statement_html: { type: [string, "null"], description: What comes before the first sample }
        notes_html: { type: [string, "null"], description: The rest of the statement }
        statement_parts:
          type: [array, "null"]
          description: The whole statement in reading order, with each sample where its author put it
          items:
            type: object
            properties:
              html: { type: string }
              sample: { type: integer, description: An index into `samples` }
        languages: { type: array, items: { type: string }, description: The ids of the installed languages that it allows }
        statement_text: { type: string, description: "A row's statement, as plain text" }
        starter_code: { type: string, description: "A row's code to start from; it may be empty" }
        takes_input: { type: boolean, description: "Whether a submission may bring its own `input`" }
        example_input: { type: [string, "null"], description: "A sample's input to start from, as the judge reads it" }
        samples:
          type: array
          description: Up to 10, each with `input` and `answer` or with `dialogue`, cut at 64 KiB
          items:
            type: object
            required: [name]
            properties:
              name: { type: string }
              input: { type: string }
              answer: { type: string }
              dialogue: { type: string, description: "Lines start with `<` (to the solution) or `>` (from it)" }

    Program:
      type: object
      description: Either `source` with its `language`, or `files`. At most 1 MiB and 1000 files.
      required: [problem]
      additionalProperties: false
      properties:
        problem:
          type: [string, integer, object]
          description: A problem's name, or a data set's row or its id. A row takes `source`, by default in Python.
        extract: { type: boolean, description: "On a row: take the code out of a model's whole reply" }
        fail_fast: { type: boolean, description: "On a row: stop at the first failing test" }
        language: { type: string, description: "An id or alias, or a standard such as `cpp17`" }
        source: { type: string }
        files: { type: array, items: { $ref: "#/components/schemas/File" } }
        entry: { type: string, description: "The main file or class, where the files leave a doubt" }
        input:
          type: string
          description: >-
            Run on this alone, in place of the problem's tests. At most 8 MiB, and the problem's
            validators must accept it.

    File:
      type: object
      description: With either `text` or `base64`
      required: [path]
      additionalProperties: false
      properties:
        path: { type: string }
        text: { type: string }
        base64: { type: string }

    Submission:
      type: object
      required: [id]
      properties:
        id: { type: string, format: uuid }
        problem: { type: string }
        has_input: { type: boolean, description: "It ran on its own `input`, so its verdict does not solve the problem" }
        input: { type: string, description: Only for the operator }
        status: { type: string, enum: [queued, running, done, cancelled] }
        verdict: &maybe_verdict { type: [string, "null"], enum: [AC, WA, TLE, MLE, OLE, RTE, ILE, CE, JE, null] }
        score: &maybe_number { type: [number, "null"] }
        created_at: { type: string, format: date-time }
        started_at: { type: [string, "null"], format: date-time }
        finished_at: { type: [string, "null"], format: date-time }
        report: { $ref: "#/components/schemas/Report" }
        files: { type: array, description: Only for the operator, items: { $ref: "#/components/schemas/File" } }

    Verdict: { type: string, enum: [AC, WA, TLE, MLE, OLE, RTE, ILE, CE, JE] }

    Report:
      type: object
      description: >-
        The JSON of `judge run`. Only the operator gets the jury's messages, and the messages and
        evidence of secret tests.
      required: [schema, problem, solution, verdict, message, tests_total, tests]
      properties:
        schema: { type: integer }
        problem: { type: string }
        solution: { type: string }
        verdict: { $ref: "#/components/schemas/Verdict" }
        score: *maybe_number
        max_score: *maybe_number
        message: { type: string }
        language: { type: [string, "null"] }
        sandbox: { type: string }
        sandbox_layers: { type: array, items: { type: string } }
        sealed: { type: boolean, description: "Where the tests are code: the submission could not see or change them" }
        time_limit_ms: { type: number }
        memory_limit_mib: { type: integer }
        compiler_output: { type: string }
        advice: { type: string, description: "How to fix a submission that fails unit tests for its form" }
        doubts:
          description: A sentence for each guess that could have changed the verdict.
          type: array
          items: { type: string }
        tests_total: { type: integer }
        groups:
          type: array
          items:
            type: object
            required: [name]
            properties: { name: { type: string }, verdict: *maybe_verdict, score: *maybe_number, max_score: *maybe_number }
        tests: { type: array, items: { $ref: "#/components/schemas/TestResult" } }
        stdout: { type: string, description: "What the program printed on its own `input`, up to 1 MiB" }
        stderr: { type: string }

    TestResult:
      type: object
      required: [name, verdict, cpu_ms, wall_ms, memory_kib, message]
      properties:
        name: { type: string }
        verdict: { $ref: "#/components/schemas/Verdict" }
        cpu_ms: { type: number }
        wall_ms: { type: number }
        memory_kib: { type: integer }
        message: { type: string }
        team_message: { type: string, description: What the problem's author has to say to the contestant }
        queries: { type: integer }
        award: { type: object, properties: { score: { type: number }, multiplier: { type: number } } }
        cached: { type: boolean }
        unsure: { type: boolean, description: Another run might differ }
        not_utf8: { type: boolean, description: "The test failed, and its input or answer is not UTF-8" }
        check:
          description: Of a unit test that earned points. Anything but `confirmed` is explained in `doubts`.
          type: string
        advice: { type: string, description: "A fault of form that failed a unit test, such as `missing_file`" }
        detail:
          type: object
          properties:
            difference:
              type: object
              properties:
                line: { type: integer }
                expected: { type: [string, "null"] }
                found: { type: [string, "null"] }
                expected_context: &context
                  type: array
                  items:
                    type: object
                    properties: { number: { type: integer }, text: { type: string }, differs: { type: boolean } }
                found_context: *context
            dialogue: { type: array, items: { type: string } }
            dialogue_skipped: { type: integer }
            stderr: { type: string }
            checker_message: { type: string }
            input: { type: string }
            expected: { type: string }
            output: { type: string }
            passes_with: { type: string }
