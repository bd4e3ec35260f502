tasks:
  greet:
    sql: SELECT {{ date }} AS day, 'hello' AS greeting
    into: demo.hello
    check:
      rules:
        - row_count: {min: 1}
