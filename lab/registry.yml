version: 0.1
log:
  level: warn
storage:
  filesystem:
    rootdirectory: /nonexistent # start.sh sets it for each lab
  delete:
    enabled: true
http:
  addr: 127.0.0.1:5000
  secret: lab
