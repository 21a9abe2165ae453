# The kitchen timer of Zaeem, Prasad and Khurshid (ICST 2014), rebuilt from their Table III.
# The locators are those of the web app in kitchen-timer/.
schema: 1
name: Kitchen timer
start: mainTimers

states:
  mainTimers: { shows: text=Start }
  info: { shows: id=info }
  preferences: { shows: id=preferences }
  donation: { shows: id=donation }
  timerRunning: { shows: text=Stop, screen: mainTimers }

actions:
  - { from: mainTimers, name: hoursUp, locator: id=hours-up }
  - { from: mainTimers, name: hoursDown, locator: id=hours-down }
  - { from: mainTimers, name: minutesUp, locator: id=minutes-up }
  - { from: mainTimers, name: minutesDown, locator: id=minutes-down }
  - { from: mainTimers, name: secondsUp, locator: id=seconds-up }
  - { from: mainTimers, name: secondsDown, locator: id=seconds-down }
  - { from: mainTimers, name: infoMenu, locator: text=Info, to: info }
  - { from: mainTimers, name: prefMenu, locator: text=Preferences, to: preferences }
  - { from: mainTimers, name: donateMenu, locator: text=Donate, to: donation }
  - { from: mainTimers, name: startStop, locator: id=start-stop, to: timerRunning }
  - { from: info, name: textBack, locator: text=Back, to: mainTimers }
  - { from: donation, name: textNo, locator: text=No, to: mainTimers }
  - { from: timerRunning, name: startStop, locator: id=start-stop, to: mainTimers }
