def seeds():
    yield from ("localhost:9470", "[::ffff:127.0.0.1]:0", "[::1", ":99999", "a" * 300)
    yield from ("/", "/metrics?by=socket", "/metrics?by", "/history?by=cgroup&from=2",
                "/history?from=18446744073709551615", "/history?by=%00")
    yield "some avg10=0.00 total=12345\nfull total=0\n"
    yield b'/metrics#</script>"\\\n\x1b[2J\xff%FF\xe2\x80\xae\xc3\xa9'
