# Commit this as .agent/policy.yaml. Its refusals hold at once, and its allow rule once each person has run
# `cst-ptc trust`. `cst-ptc guard test` runs the examples.
extends: [standard]
rules:
  - id: customer-data
    decision: deny
    paths: ["data/customers/**"]
    reason: Customer data stays out of the model's context. Use the samples in data/samples.

  - id: old-migrations
    decision: deny
    paths: ["db/migrations/**"]
    access: [modify, delete]
    reason: A migration may have run already. Add a new one.

  - id: pull-requests-only
    decision: deny
    commands: [git push]
    branches: [main]
    reason: Push a branch, and open a pull request.
    examples: { match: [git push origin main, "git push origin HEAD:main"], noMatch: [git push origin fix-login] }

  - id: test-before-commit
    decision: deny
    commands: [git commit]
    unless: { passed: npm test }
    reason: Run npm test first.

  - id: new-dependencies
    decision: ask
    commands: [npm install, npm add]
    reason: Somebody should look at each new dependency.
    examples: { match: [npm install left-pad], noMatch: [npm ci] }

  - id: everyday
    decision: allow
    commands: [npm test, npm run lint]
