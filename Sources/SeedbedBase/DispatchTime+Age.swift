import Dispatch

extension DispatchTime {
    package var secondsAgo: Double { Double(DispatchTime.now().uptimeNanoseconds &- uptimeNanoseconds) / 1e9 }
}
