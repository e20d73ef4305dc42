import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON

extension Target {
    /// The first byte is the size of the pieces in which the rest arrives.
    static let http = Target(
        starts: texts(
            "1GET /a%20b/?c=d+e HTTP/1.1\r\nHost: [::1]:80\r\nAccept-Encoding: gzip;q=0.5, *\r\nAccept: text/html\r\n"
                + "Range: bytes=1-5\r\nIf-Range: \"t\"\r\nIf-Match: W/\"a\", \"t\"\r\nAuthorization: Bearer x\r\n\r\n",
            "2POST http://a:1?q HTTP/1.0\nConnection: keep-alive\nContent-Length: 2\n\n{}OPTIONS * HTTP/1.0\n\n",
            "3PUT / HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n2;x\r\nab\r\n0\r\nA: b\r\n\r\n"
        ),
        words:
            "\r\n Host: Content-Length: Transfer-Encoding: chunked Accept: Range:bytes= close 9223372036854775807 %ff"
    ) { input in
        let wire = input.dropFirst()
        check(
            requests(in: wire, step: .max) == requests(in: wire, step: 1 + Int(input.first ?? 0) % 16), "splits agree")
    }

    /// The first byte is the size of the window through which the rest is read as a file. It must hold a
    /// byte-order mark.
    static let json = Target(
        starts: texts(
            #"1{"a":[1,-0.10,2E+3,true,null],"é\u00e9\ud83c\udf31\n\/":{"":"2027-01-02T09:30:00.5+01:00"}}"#,
            "2\u{FEFF}// a\r\n[{\"a\":1,},/* b */ 1e-400,]"),
        words: jsonWords
    ) { input in
        let text = Bytes(input.dropFirst())
        let asFile = read(text, window: .max)
        check(read(text, window: 3 + Int(input.first ?? 0) % 32) == asFile, "the window makes no difference")
        guard case .success(let value) = asFile else {
            return check((try? JSON(parsing: text)) == nil, "what a request may hold, a file may")
        }
        check(try JSON(parsing: Bytes(value.bytes)) == value && rebuilt(value) == value, "it has one compact form")
        check(try JSON(parsing: Bytes(value.indented().utf8)) == value, "indenting changes nothing")
        guard let strict = try? JSON(parsing: text) else { return }
        check(strict == value, "the dialects agree")
        // Foundation refuses numbers that it cannot hold, so it judges only what has no long ones.
        guard !hasLongNumber(value) else { return }
        check(try foundation(text[...]) == foundation(value.bytes), "Foundation reads the same")
    }
}

let jsonWords =
    #"true false null \u0000 \ud83c \udf31 \" /* */ // 1e400 -0.0 9223372036854775807 -9223372036854775808 "#
    + #"[] {} "" "a": é 9999-12-31T23:59:59-23:59 0000-01-01T00:00:00Z "#

private func requests(in wire: ByteSlice, step: Int) -> [String] { wire.withView { requests(in: $0, step: step) } }

private func requests(in wire: ByteView, step: Int) -> [String] {
    var (parser, wire, seen) = (RequestParser(), wire, [String]())
    do {
        while case var piece = wire.take(step), !piece.isEmpty {
            while let event = try parser.next(&piece) {
                guard event == .request else { continue }
                let request = parser.request
                parser.finishRequest { _ in }
                let part = Response(200, body: .bytes(Bytes(0..<10))).ranged(for: request, tag: [0x74])
                let facts: [Any?] = [
                    request.method.name, request.withHostName(Bytes.init), request.body, request.keepsAlive,
                    request.acceptsGzip,
                    request.asksForHTML, request.bearerToken, try? request.segments(), try? request.parameters().count,
                    request[.ifMatch].flatMap { EntityTags($0)?.contains([0x74], weakly: false) }, part.body.count,
                ]
                check(request.path.first == 0x2F && !request.target.contains { $0 <= 0x20 }, "the target is a path")
                seen.append("\(facts)")
            }
        }
    } catch { seen.append("\((error as? Problem)?.status ?? 0)") }
    return seen
}

/// Where an error is. Its wording may differ, since it quotes from the window.
private struct Fault: Error, Equatable { let position: Position? }

private func read(_ text: Bytes, window: Int) -> Result<JSON, Fault> {
    Result {
        var reader = try JSONReader(file: { Bytes(text.dropFirst($0).prefix(min($1, window))) })
        let value = try reader.value()
        try reader.expectEnd()
        return value
    }.mapError { Fault(position: ($0 as? JSONError)?.position) }
}

private func rebuilt(_ value: JSON) -> JSON {
    switch value.kind {
    case .object: return JSON(members: value.members.map { ($0.key, rebuilt(value[$0.key] ?? .null)) })
    case .array: return JSON(elements: value.elements.map(rebuilt))
    case .string:
        if let time = value.utf8.withView(Timestamp.init) {
            check(Bytes(time.text.utf8).withView(Timestamp.init)?.seconds == time.seconds, "a timestamp reads back")
        }
        return JSON(utf8: value.utf8)
    case .number:
        check(value.integer == nil || Number(value).isInteger, "an integer is one")
        return value
    default: return value
    }
}

private func hasLongNumber(_ value: JSON) -> Bool {
    value.kind == .number
        ? value.bytes.count > 15 || value.bytes.drop { $0.lowercased != "e" }.count > 3
        : value.elements.contains(where: hasLongNumber) || value.members.contains { hasLongNumber($0.value) }
}

private func foundation(_ text: ByteSlice) throws -> Data {
    let value = try JSONSerialization.jsonObject(with: Data("[".utf8 + Bytes(text) + "]".utf8))
    return try JSONSerialization.data(withJSONObject: value, options: .sortedKeys)
}
