/* One step of a PID controller with a filtered derivative, anti-windup and a slew limit. */
enum pid_mode { PID_OFF, PID_MANUAL, PID_AUTO };

struct pid_gains {
  float kp, ki, kd;
};

struct pid {
  enum pid_mode mode;
  struct pid_gains gains;
  float integral, derivative, last_measured, output;
};

#define PID_PERIOD 0.001f
#define PID_LIMIT 100.0f
#define PID_SLEW 2.0f

static float clamp(float value, float low, float high) { return value < low ? low : value > high ? high : value; }

float pid_step(struct pid *pid, float setpoint, float measured) {
  float slope = (pid->last_measured - measured) / PID_PERIOD;
  pid->last_measured = measured;
  if (pid->mode == PID_OFF) return pid->output = 0;
  if (pid->mode == PID_MANUAL) return pid->integral = pid->output;

  float error = setpoint - measured;
  pid->derivative += 0.1f * (slope - pid->derivative);
  float wanted = pid->gains.kp * error + pid->integral + pid->gains.kd * pid->derivative;
  float limited = clamp(wanted, -PID_LIMIT, PID_LIMIT);
  if (limited == wanted) pid->integral += pid->gains.ki * error * PID_PERIOD;
  else if (pid->gains.kp > 0) pid->integral += (limited - wanted) / pid->gains.kp * PID_PERIOD;
  return pid->output = clamp(limited, pid->output - PID_SLEW, pid->output + PID_SLEW);
}
