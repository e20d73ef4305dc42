#if Postgres
import CSeedbedPostgres
import SeedbedBase

/// The first rows of a result, as many as there was room for, and the one of them that a scan has reached.
final class PostgresRows: SQLRow {
    /// For all the results of one round trip. Past it a result keeps only the rows that it must.
    static let memoryLimit = 4 << 20

    private(set) var count = 0
    /// Whether rows were dropped for lack of room.
    private(set) var isCut = false
    private(set) var bytes: Bytes = []
    private var ends: [Int] = [0]
    private var width = 0
    private var current = 0
    private let leastCount: Int

    init(keeping leastCount: Int) { self.leastCount = leastCount }

    func add(_ result: OpaquePointer, room: inout Int) {
        for row in 0..<PQntuples(result) {
            isCut = count >= leastCount && room < 0
            guard !isCut else { return }
            width = Int(PQnfields(result))
            for column in 0..<PQnfields(result) {
                let length = Int(PQgetlength(result, row, column))
                bytes += UnsafeRawBufferPointer(start: PQgetvalue(result, row, column), count: length)
                ends.append(bytes.count)
                room -= length
            }
            count += 1
        }
    }

    /// Says whether `body` wants more.
    func visit(_ body: (any SQLRow) throws -> Bool) rethrows -> Bool {
        try (0..<count).allSatisfy { row in
            current = row * width
            return try body(self)
        }
    }

    func integer(_ column: Int) -> Int { cell(column).bigEndian }

    func withBytes(_ column: Int, _ body: (ByteView) throws -> Bool) rethrows -> Bool {
        try cell(column).withView(body)
    }

    private func cell(_ column: Int) -> ByteSlice { bytes[ends[current + column]..<ends[current + column + 1]] }
}
#endif
