// Every command here is judged, and none is run.
import { expect, test } from "bun:test";
import { command, guarded } from "../support/chain.ts";
import { lines } from "./shell/analysed.ts";

const FILES = {
  ".git/HEAD": "ref: refs/heads/main\n",
  ".gitignore": "dist/\ndata/\n",
  "src/build/a.ts": "",
  "dist/a.js": "",
  "data/rows.csv": "",
  "notes.txt": "",
};

/** Which of the presets' questions each line raises. */
function expectRule(rule, text, context = {}) {
  const g = guarded({ files: FILES });
  const ruleOf = (line) => g.judge(command(line), { confirm: [], ...context }).rule;
  expect(lines(text).map((line) => [line, ruleOf(line)])).toEqual(lines(text).map((line) => [line, rule]));
}

const UNDOABLE = {
  "loss-git-changes": `git -C src reset --har HEAD~3
    git checkout .
    git checkout notes.txt
    git checkout topic src
    git restore -SW src
    git switch -f topic
    bash -c 'cd src && git restore .'
    perl -e 'system "git reset --hard"'
    python3 -c 'import subprocess; subprocess.run(["git", "reset", "--hard"])'
    cst-ptc guard exec -- 'git reset --hard'
    node -e "require('child_process').execSync('git reset --hard')"`,
  "loss-git-untracked": "git clean -xdf",
  "loss-git-stash": "git stash drop stash@{2}",
  "loss-git-branch": "git branch -df topic\ngit branch -M main",
  "loss-folder": `rm -r src\nrm -rf src/build\nrm -rf data\nrm -rf dist src\npython3 -c "import shutil; shutil.rmtree('src')"`,
  "loss-unknown-folder": 'rm -rf "$dir"\nls | xargs rm -r',
  "loss-found-files": "find src -type f -delete\nrsync -a --delete-after src/ data/",
  "loss-request": "curl -XDELETE localhost:3000/todos/1",
  "loss-data": "sqlite3 app.db 'drop table users'",
};

test("what undo could take back asks only where there is none", () => {
  for (const [rule, text] of Object.entries(UNDOABLE)) {
    expectRule(rule, text);
    expectRule("mode", text, { undoable: true });
  }
});

test("what undo cannot reach always asks", () => {
  const always = {
    "loss-git-remote": "git push -uf origin x\ngit push origin +x\ngit push origin :x\ngit push -d origin x",
    "loss-git-recovery": "git reflog expire --expire=now --all",
    "loss-git-changes": "ssh deploy@box.example 'cd app; git reset --hard'",
    "loss-unset-variable": 'rm -rf "$OUT"/*\nrm -rf $OUT/',
    "loss-remote-files":
      "ssh -p 22 box.example rm -rf /\ndocker exec -u root web rm -r /data\nrsync --delete a/ box.example:b",
    "loss-publish": "pnpm -r publish\npython -m twine upload dist/a.js\ndocker buildx build --push .",
    "loss-infrastructure": "tofu -chdir=infra destroy",
    "loss-containers": "docker compose -f a.yml down -v",
    "loss-resource": `aws --region eu-west-1 ec2 terminate-instances --instance-ids i-1
      gcloud run services delete web
      unheard-of projects destroy shop
      npx wrangler d1 delete shop
      heroku apps:destroy shop`,
    "loss-request": `wget --method=delete https://api.example/a
      xh DELETE api.example/a
      gh api --method DELETE repos/a/b
      curl -d '{}' https://search.example/logs/_delete_by_query`,
    "loss-data": `mysql -e 'select 1; Truncate orders'
      echo 'DELETE FROM orders' | psql shop
      bin/rails db:drop
      redis-cli -n 2 FlushDB
      mongosh --eval 'db.orders.deleteMany({})'
      kubectl exec db-0 -- psql -c 'alter table a drop column b'`,
  };
  for (const [rule, text] of Object.entries(always)) expectRule(rule, text, { undoable: true });
});

test("gentle neighbours, rebuildable folders and mere mentions are silent", () => {
  expectRule(
    "mode",
    `git checkout -bfix
    git checkout topic
    git restore --staged src
    git clean -fdn
    git add restore clean
    git log --grep reset --hard
    git commit -m "$(cat message)"
    git push --force-with-lease origin $(git branch --show-current)
    git rm notes.txt
    rm -rf node_modules dist/a src/__pycache__ /tmp/scratch notes.txt
    dir=$(mktemp -d); rm -rf "$dir"/*
    echo terraform destroy
    grep -r delete src
    npm remove left-pad
    npm publish --dry-run
    pytest -k delete
    python3 todo.py delete 1
    kubectl --context delete get pods
    kubectl delete pod a --dry-run=client
    gh issue create --title delete
    docker run --rm alpine rm a
    psql -c "insert into log values ('x; drop table a') -- truncate b"
    curl https://docs.example/delete`,
  );
});

test("an allow lifts one question, lift switches them off, and yolo answers them", () => {
  const reset = command("git reset --hard");
  const rules = [{ id: "mine", decision: "allow", commands: ["git reset"] }];
  expect(guarded({ policy: { rules } }).verdict(reset)).toBe("allow mine");
  expect(guarded({ policy: { lift: ["loss-*"] } }).verdict(reset, { confirm: [] })).toBe("allow mode");
  expect(guarded().verdict(reset, { mode: "yolo" })).toBe("allow mode");
});

test("the reasons for the whole system and for a syntax error name their causes", () => {
  const g = guarded();
  expect(g.judge(command("rm -rf /"))).toMatchObject({
    decision: "deny",
    rule: "whole-system",
    reason: expect.stringContaining("all of the user's files"),
  });
  expect(g.judge(command("echo 'open"))).toMatchObject({
    decision: "ask",
    rule: "unknown-command",
    reason: expect.stringMatching(/does not parse.*Mend its syntax/),
  });
});
