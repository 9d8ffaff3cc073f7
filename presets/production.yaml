title:
  en: Only commands that read, for production machines
  zh: 生产环境：只运行只读命令
extends: [basic]
prompt: This is a production machine. Only read-only commands may run, so no compilers, build tools, scripts or git commands that change something.
rules:
  - id: not-for-production
    decision: deny
    default: true
    commands: "*"
    changes: true
    reason: Only commands that read may run on this machine. Say what should be run, or ask the user to allow it in their policy.
    examples: { match: [make, cargo build, git commit -m x, ./deploy.sh], noMatch: [ps aux, git log, tail -n 5 app.log] }
