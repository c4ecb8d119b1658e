whole:
  tests:
    - pytest
    - pytest tests/ -q -x -n 4 -p no:cacheprovider --tb short
    - cd app && CI=1 timeout -k 5 60 uv run --with rich python3.12 -m pytest .
    - source .venv/bin/activate && .venv/bin/pytest --cov src 2>&1 | tail -20
    - poetry run coverage run -m pytest -m ""
    - bash -lc 'env A=b pytest -v'
    - python -m unittest discover -s tests
    - python manage.py test
    - tox
    - npx jest --ci --watchAll=false
    - pnpm vitest run
    - npm test -- --coverage
    - yarn test:ci
    - npm --prefix web run test
    - go test -race -count 1 ./...
    - cargo +nightly test --workspace -- --nocapture
    - ./mvnw -q clean test
    - ./gradlew test
    - dotnet test App.sln
    - make -j 4 test
    - bash scripts/run_tests.sh
    - ./scripts/test
  lint: [ruff check src tests, ruff format --check ., npx eslint ., npm run lint, go vet ./..., tox -e lint, pre-commit run -a]
  types: [mypy src/app, npx tsc --noEmit, npm run type-check, cargo check, yarn test:types]
  build: [python -m build, npm run build, make, mvn package -DskipTests, gradle build -x test]
subsets:
  pytest -k slow: -k slow
  pytest -xk slow: -xk slow
  pytest -m 'not slow' tests: -m 'not slow'
  pytest tests/test_a.py::test_b: tests/test_a.py::test_b
  pytest tests/unit: tests/unit
  pytest --lf: --lf
  pytest --deselect a.py::b --ignore=c: --deselect a.py::b --ignore=c
  PYTEST_ADDOPTS='-k a' pytest: -k a
  export PYTEST_ADDOPTS=--lf; pytest: --lf
  python -m unittest tests.test_a: tests.test_a
  npx jest -t login: -t login
  npm test -- src/a.test.ts: src/a.test.ts
  npm test -w api: -w api
  npm run test:unit: test:unit
  go test ./... -run TestA: -run TestA
  go test ./pkg/a: ./pkg/a
  go test: .
  cargo test -p core: -p core
  cargo test parse: parse
  mvn test -Dtest=A: -Dtest=A
  ./gradlew :app:test: :app:test
  dotnet test --filter A: --filter A
  make test ARGS=--lf: ARGS=--lf
  ruff check a.py: a.py
  pre-commit run: the staged files
nothing:
  - echo pytest
  - grep -r pytest .
  - pip install pytest
  - uv add --dev pytest
  - which pytest
  - command -v pytest
  - git commit -m "run pytest && ruff check"
  - pytest --version
  - python -m pytest --co -q
  - python -c pytest
  - pytest &
  - pytest | tee log &
  - (pytest; ruff check) &
  - ruff format .
  - black .
  - npm ci
  - npm install jest
  - npm run test:watch
  - npm run generate-types
  - npx jest --listTests
  - cargo test --no-run
  - mvn test -DskipTests
  - make -n test
  - make clean
  - test -f a
  - /usr/bin/test -f a
  - bash -n test.sh
  - 'f() { pytest; }'
  - "cat <<'END'\npytest\nEND"
  - '# pytest'
  - pytest 'unclosed
  - youju run -- pytest
  - uv run youju run --name unit -- bash -c 'pytest | tail'
# The line, its status, its output, and the outcome of each check.
statuses:
  - [pytest, 0, "", passed]
  - [pytest, 1, "", failed]
  - [pytest, null, "", unknown]
  - [pytest, 0, "1 failed, 2 passed in 1s", failed]
  - [pytest, 1, "2 passed in 1s", failed]
  - [pytest, 5, no tests ran in 0.01s, unknown]
  - [pytest, 0, 2 skipped in 0.01s, unknown]
  - [pytest, 127, "bash: pytest: command not found", unknown]
  - [pytest, 2, "!!! KeyboardInterrupt !!!\n2 passed in 1s", unknown]
  - [timeout 5 pytest, 124, "..", unknown]
  - [cd a && pytest, 1, "bash: line 1: cd: a: No such file or directory", unknown]
  - [pytest | tail, 0, "", unknown]
  - [pytest | tail, 0, 2 passed in 1s, passed]
  - [pytest | grep FAILED, 1, "", unknown]
  - [pytest || true, 0, "", unknown]
  - [pytest || exit 1, 0, "", passed]
  - ["pytest || { echo no; exit 1; }", 0, "", passed]
  - [pytest; echo done, 0, "", unknown]
  - [set -e; pytest; echo done, 0, "", passed]
  - [set -euo pipefail; pytest | tail, 0, "", passed]
  - [bash -o pipefail -c 'pytest | tail', 1, "", failed]
  - [set -o pipefail; bash -c 'pytest | tail', 0, "", unknown]
  - [(ruff check && pytest) | tail, 0, "", unknown unknown]
  - [(ruff check && pytest) | (tail), 0, "", unknown unknown]
  - [if pytest; then echo ok; fi, 0, "", unknown]
  - ["! pytest", 0, "", failed]
  - [true || pytest, 0, "", ""]
  - [ruff check --exit-zero, 0, "", unknown]
  - [ruff check && pytest, 0, "", passed passed]
  - [ruff check && pytest, 1, "", unknown unknown]
  - [ruff check && pytest, 1, Found 2 errors., failed]
  - [ruff check -q && pytest, 1, 1 failed in 1s, passed failed]
  - [ruff check; pytest, 0, "", unknown passed]
  - [pytest a; pytest b, 0, "1 failed in 1s\n2 passed in 1s", failed passed]
  - [pytest >/dev/null; echo 5 passed in 1s, 0, 5 passed in 1s, unknown]
  - [pytest >new.log; cat old.log, 0, 5 passed in 1s, unknown]
  - [pytest >new.log; tail new.log, 0, 5 passed in 1s, passed]
  - [go test ./... | grep ok, 0, "ok  \tm/a\t0.01s", unknown]
  - [go test ./... | tail -1, 0, FAIL, failed]
  - [go test ./..., 0, "?   \tm/a\t[no test files]", unknown]
  - [npx jest --passWithNoTests, 0, "No tests found, exiting with code 0", unknown]
  - [make test | tail, 0, All checks passed!, unknown]
  - [make test | tail, 0, "2 passed in 1s\nmake: *** [Makefile:3: test] Error 1", failed]
  - [npx tsc | head, 0, "a.ts(1,7): error TS2322: no", failed]
  - [npx eslint . || true, 0, "✖ 2 problems (1 error, 1 warning)", failed]
  - [mypy . | tail, 0, "Success: no issues found in 3 source files", passed]
  - [mypy . | tail, 0, "Found 1 error in 1 file (checked 3 source files)", failed]
# The command, its output, passed/failed/skipped, and the failed tests.
outputs:
  - [pytest, "\e[31m= \e[1m1 failed\e[0m, 4 passed, 1 xfailed, 2 warnings, 1 error in 65.1s (0:01:05) =\e[0m\r\n", [4, 2, 1], []]
  - [pytest, "1 failed in 0.1s\n=== 3 passed in 1.0s ===", [3, 0, 0], []]
  - [tox, "3 passed in 1.0s\n1 failed, 2 passed in 1.0s", [5, 1, 0], []]
  - [python -m unittest, "FAIL: test_a (m.T.test_a)\nRan 4 tests in 0.001s\n\nFAILED (failures=1, skipped=1)", [2, 1, 1], [m.T.test_a]]
  - [npm test, "  ● sum › adds\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 3 passed, 5 total", [3, 1, 1], [sum › adds]]
  - [npm test, " FAIL  a.test.ts > adds\n Test Files  1 failed (1)\n      Tests  1 failed | 2 passed | 1 skipped (4)", [2, 1, 1], [a.test.ts > adds]]
  - [go test -v ./..., "=== RUN   TestA\n--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x (0.00s)\nFAIL\nFAIL\tm\t0.01s", [1, 1, 0], [TestB]]
  - [cargo test, "test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s\ntest b ... FAILED\ntest result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s", [3, 1, 1], [b]]
  - [mvn test, "[INFO] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 1 s\n[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1", [2, 1, 1], []]
  - [dotnet test, "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Duration: 5 ms", [2, 1, 0], []]
  - [node --test, "# tests 3\n# pass 2\n# fail 1\n# cancelled 0\n# skipped 0", [2, 1, 0], []]
