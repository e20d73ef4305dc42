import SeedbedBase
import SeedbedHTTP
import SeedbedJSON

extension Response {
    init(_ status: Int, json: JSON, headers: Headers = [:]) {
        self.init(status, headers: headers, body: .bytes(Bytes(json.bytes)))
        self.headers.add("Content-Type", "application/json")
    }
}
