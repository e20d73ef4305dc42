import SeedbedBase
import SeedbedHTTP
import Testing

@Suite struct ValueTests {
    @Test func targetsAreSplitAndThenDecoded() throws {
        let request = try parse(get("/a%2Fb//é+%C3%A9/?x=1+2%2B&&y&x==z"))
        #expect(try request.segments().map(\.text) == ["a/b", "", "é+é"])
        #expect(try request.parameters().map { "\($0.text)|\($1.text)" } == ["x|1 2+", "y|", "x|=z"])
        #expect(try parse(get("/")).segments().isEmpty)
        #expect(ByteSlice("a-~/é ".utf8).percentEncoded == "a-~%2F%C3%A9%20")
    }

    @Test(arguments: ["%", "%4", "%zz", "%FF", "%C0%AF"])
    func badEscapesAreRefused(text: String) throws {
        let request = try parse(get("/\(text)?a=\(text)"))
        #expect(throws: Problem.self) { try request.segments() }
        #expect(throws: Problem.self) { try request.parameters() }
    }

    @Test(arguments: [
        "gzip": true, "br, GZIP ; q=0.5": true, "*": true, "*;q=0, gzip": true, "": false, "br": false,
        "gzip;q=0": false, "*, gzip;q=0.000": false,
    ])
    func gzipIsNegotiated(header: String, accepts: Bool) throws {
        #expect(try parse(get("/", "Accept-Encoding: \(header)\r\n")).acceptsGzip == accepts)
    }

    @Test(arguments: ["Bearer abc": "abc", "bearer  abc": "abc", "Basic abc": nil, "Bearer": nil])
    func bearerTokensAreFound(header: String, token: String?) throws {
        #expect(try parse(get("/", "Authorization: \(header)\r\n")).bearerToken?.text == token)
    }

    @Test func weakTagsMatchOnlyWeakly() throws {
        let tags = try #require(EntityTags(ByteSlice(#""a,b", W/"c""#.utf8)))
        let candidates = ["a,b", "a", "c", "d", ", W/"]
        #expect(candidates.filter { tags.contains(ByteSlice($0.utf8), weakly: true) } == ["a,b", "c"])
        #expect(candidates.filter { tags.contains(ByteSlice($0.utf8), weakly: false) } == ["a,b"])
        #expect(!tags.isAny)
    }

    @Test func percentEncodedTagsAreDecoded() {
        for header in ["*", "%2A", "%2a"] { #expect(EntityTags(ByteSlice(header.utf8))?.isAny == true) }
        for header in ["%22a%22", "W%2F%22a%22", "%22b%22%2C%20%22a%22"] {
            #expect(EntityTags(ByteSlice(header.utf8))?.contains(ByteSlice("a".utf8), weakly: true) == true)
        }
    }

    @Test(arguments: ["", "a", #""a"#, #""a" "b""#, #"w/"a""#, #"*, "a""#, #""a", b"#, "%2", "%252A", ","])
    func malformedTagsAreRefused(header: String) { #expect(EntityTags(ByteSlice(header.utf8)) == nil) }

    @Test func aValueCannotAddAHeader() {
        #expect((["A": "b\r\nC: d\0"] as Headers).wire.text == "A: b  C: d \r\n")
    }

    @Test(arguments: [
        "bytes=1-2": "206 bc", "bytes=3-": "206 de", "bytes=-2": "206 de", "bytes=-9": "206 abcde",
        "bytes=4-99999999999999999999": "206 e", "bytes=5-": "416", "bytes=-0": "416",
        "bytes=99999999999999999999-": "416", "bytes=2-1": "200 abcde", "bytes=0-1,3-4": "200 abcde",
        "rows=0-1": "200 abcde", "bytes=-": "200 abcde", "bytes=0-0\r\nIf-Range: \"t\"": "206 a",
        "bytes=0-0\r\nIf-Range: W/\"t\"": "200 abcde", "bytes=0-0\r\nIf-Range: \"u\"": "200 abcde",
    ])
    func rangesAreApplied(header: String, expected: String) throws {
        let response = ok("abcde").ranged(for: try parse(get("/", "Range: \(header)\r\n")), tag: ByteSlice("t".utf8))
        guard case .bytes(let body) = response.body else { throw Failure("not bytes.") }
        #expect((response.status == 416 ? "416" : "\(response.status) \(body.text)") == expected)
    }

    @Test func aProblemIsJSON() throws {
        let response = Problem(422, "invalid", "Fix \"it\".", errors: [("/a", "No.")]).response
        guard case .bytes(let body) = response.body else { throw Failure("not bytes.") }
        #expect(
            body.text == #"{"code":"invalid","detail":"Fix \"it\".","errors":[{"detail":"No.","pointer":"/a"}],"#
                + #""status":422,"title":"Unprocessable Content"}"#)
    }
}
