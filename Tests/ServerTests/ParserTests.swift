import SeedbedBase
import SeedbedHTTP
import Testing

func parse(_ parts: [ByteSlice]) throws -> [Request] {
    var parser = RequestParser()
    var requests: [Request] = []
    for part in parts {
        try part.withView { view in
            var input = view
            while let event = try parser.next(&input) {
                guard event == .request else { continue }
                parser.finishRequest { requests.append($0) }
            }
        }
    }
    return requests
}

func parse(_ wire: String) throws -> Request { try #require(parse([ByteSlice(wire.utf8)]).first) }

/// The requests, or the status of the refusal.
private func outcome(_ parts: [ByteSlice]) -> [String] {
    do {
        return try parse(parts).map { "\($0.method.name) \($0.withHostName(\.text)) \($0.target.text) \($0.body.text)" }
    } catch {
        return ["\((error as? Problem)?.status ?? 0)"]
    }
}

private let chunked = post("/", "Transfer-Encoding: chunked\r\n")
private let long = String(repeating: "a", count: 33 << 10)

@Suite struct ParserTests {
    static let wire = Bytes(
        ("\r\n" + get("/a?b=é", "Accept: x\r\nAccept: y\r\nRange: bytes=1-5\r\nAccept-Encoding: gzip;q=1\r\n")
            + post("/b", "content-LENGTH:  3 \r\n") + "abc" + chunked
            + "2;x=y\r\nde\r\n00A\r\n0123456789\r\n0\r\nHost: b\r\n\r\n"
            + "DELETE HTTP://b:1?q HTTP/1.1\nHost: [::1]:80\n\n" + "BREW / HTTP/1.0\r\n\r\n").utf8)

    @Test func requestsSurviveEverySplit() {
        let expected = ["GET a /a?b=é ", "POST a /b abc", "POST a / de0123456789", "DELETE b /?q ", "OTHER  / "]
        for split in Self.wire.indices { #expect(outcome([Self.wire[..<split], Self.wire[split...]]) == expected) }
        #expect(outcome(Self.wire.map { [$0] }) == expected)
    }

    @Test func mutatedRequestsNeverTrapNorDependOnTheSplit() {
        var state: UInt64 = 1
        func random(_ bound: Int) -> Int {
            state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
            return Int(state >> 33) % bound
        }
        let marks = Bytes("\r\n :;,%/?[]-=*\"0f".utf8)
        for _ in 0..<3000 {
            var wire = Self.wire
            for _ in 0...random(3) {
                let start = random(wire.count)
                let new = (0..<random(3)).map { _ in random(4) == 0 ? UInt8(random(256)) : marks[random(marks.count)] }
                wire.replaceSubrange(start..<min(wire.count, start + random(4)), with: new)
            }
            let split = random(wire.count)
            #expect(outcome([wire[...]]) == outcome([wire[..<split], wire[split...]]))
            for request in (try? parse([wire[...]])) ?? [] {
                _ = (try? request.segments(), try? request.parameters(), request.acceptsGzip)
                _ = ok("abc").ranged(for: request, tag: [])
            }
        }
    }

    static let refusals: [(Int, [String])] = [
        (
            400,
            [
                "GET / HTTP/1.1\r\n\r\n", get("/", "Host: a\r\n"), "GET / HTTP/1.1\r\nHost: a b\r\n\r\n",
                "GET / HTTP/1.1\r\nHost: a:8.test\r\n\r\n", get("/", "A : b\r\n"), get("/", "A: b\r\n c\r\n"),
                get("/", "A: b\rc\r\n"), get("/", "A: b\0\r\n"), get("/", ": b\r\n"), get("/a b"), get("a"), get("*"),
                get(""), get("/#a"), get("http://u@a/"), get("http:///"), "GET /\r\n\r\n", "\u{16}\u{3}",
                get("/", "Authorization: a\r\nAuthorization: a\r\n"), post("/", "Content-Length: +1\r\n"),
                post("/", "Content-Length:\r\n"), post("/", "Content-Length: 1\r\nContent-Length: 2\r\n"),
                post("/", "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n"),
                "POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", post("/", "Transfer-Encoding:\r\n"),
                post("/", "Transfer-Encoding: chunked, gzip\r\n"), post("/", "Transfer-Encoding: chunked, chunked\r\n"),
                chunked + "1\na\r\n", chunked + "1\r\na\n", chunked + "1\r\nab\r\n", chunked + "-1\r\n",
                chunked + "0x1\r\n", chunked + "0\r\n\n", chunked + "1;" + long, chunked + "0\r\nA: " + long,
            ]
        ),
        (
            413,
            [
                post("/", "Content-Length: 16777217\r\n"), post("/", "Content-Length: 99999999999999999999\r\n"),
                chunked + "FFFFFFFFFFFFFFFFFF\r\n", chunked + "1\r\na\r\n1000000\r\n",
            ]
        ),
        (414, [get("/" + long.prefix(8192)), get("/" + long)]),
        (417, [get("/", "Expect: more\r\n")]),
        (431, [get("/", "A: \(long)\r\n")]),
        (501, [post("/", "Transfer-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n")]),
        (505, ["PRI * HTTP/2.0\r\n\r\n"]),
    ]

    @Test func brokenFramingIsRefused() {
        for (status, wires) in Self.refusals {
            for wire in wires { #expect(outcome([ByteSlice(wire.utf8)]) == ["\(status)"], "\(wire.prefix(90))") }
        }
    }

    @Test func aHeadAtBothLimitsKeepsItsValues() throws {
        let start = "GET http://a?\(long.prefix(8183)) HTTP/1.1\r\nHost: a\r\nAccept: b\r\nAccept: "
        let value = long.prefix((32 << 10) - start.utf8.count - 4)
        let request = try parse(start + value + "\r\n\r\n")
        #expect(request[.accept]?.text == "b, " + value)
        #expect(request.query.count == 8183)
    }
}
