import Foundation
import SeedbedBase
import SeedbedHTTP

/// Serialises one loop's responses into a buffer that its connections use in turn.
struct ResponseWriter: ~Copyable {
    /// Up to this size, copying a body is cheaper than sending it apart.
    private static let copyLimit: Int = 16 << 10

    var buffer: ByteBuffer = ByteBuffer()
    private let idPrefix: Bytes
    private let crossOrigin: CrossOrigin?
    private var second: time_t = 0
    /// The start of a head, which stays the same until the status or the second changes.
    private var opening: (status: Int, bytes: Bytes) = (0, [])

    init(idPrefix: String, crossOrigin: CrossOrigin?) {
        self.idPrefix = Bytes(idPrefix.utf8)
        self.crossOrigin = crossOrigin
    }

    mutating func readClock() {
        let now: time_t = time(nil)
        guard now != second else { return }
        second = now
        // No response has this status, so the next one makes a new opening.
        opening.status = 0
    }

    func id(of request: Request, _ exchange: Exchange) -> String {
        request.clientID?.text ?? "\(idPrefix.text)\(exchange.serial)"
    }

    /// Returns the size of the body that goes out. A large one is left in `outbox`.
    mutating func write(
        _ response: Response, to request: Request, _ exchange: Exchange, closing: Bool, outbox: inout Outbox
    ) -> Int {
        let hasContent: Bool = response.status != 204 && response.status != 304
        let count: Int = response.body.count
        writeOpening(response.status)
        if request.has(.requestID), let id = request.clientID {
            id.withView { buffer.append($0) }
        } else {
            buffer.append(idPrefix)
            exchange.serial.withDigits { buffer.append($0) }
        }
        if hasContent {
            buffer.append(literal: "\r\nContent-Length: ")
            count.withDigits { buffer.append($0) }
        }
        buffer.append(literal: "\r\n")
        if closing {
            buffer.append(literal: "Connection: close\r\n")
        } else if request.isHTTP10 {
            buffer.append(literal: "Connection: keep-alive\r\n")
        }
        buffer.append(response.headers.wire)
        if let crossOrigin { buffer.append(crossOrigin.headers(for: request).wire) }
        buffer.append(literal: "\r\n")
        guard hasContent, request.method != .head else { return 0 }
        guard case .bytes(let bytes) = response.body else {
            outbox.add(response.body)
            return count
        }
        if count <= Self.copyLimit {
            buffer.append(bytes)
        } else {
            outbox.add(response.body)
        }
        return count
    }

    private mutating func writeOpening(_ status: Int) {
        if opening.status != status {
            let line: String = "HTTP/1.1 \(status) \(Response.reason(for: status))\r\nDate: "
            opening = (status, Bytes(line.utf8) + httpDate(second) + "\r\nX-Request-Id: ".utf8)
        }
        buffer.append(opening.bytes)
    }
}
